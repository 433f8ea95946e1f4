// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"

namespace gr::bca {

//! How closely to look for a change.
struct change_search {
    std::size_t most_parts;    //!< the first search is among the edges of this many parts
    std::size_t shortest_part; //!< in samples
    double least_contrast;     //!< in nats for each sample of the shorter side
    double deviations;         //!< by which the change must stand out from chance
};

//! Fading stays below its contrast; a transmitter 7 dB over the noise or a gain step of 4 dB does
//! not.
inline constexpr change_search coarse_changes{ 16, 64, 0.8, 6 };
//! Also finds one set of transmitters giving way to another. A false cut costs little here.
inline constexpr change_search fine_changes{ 64, 32, 0.1, 4 };

//! The sample at which the array's covariance changes most, if it clearly does; otherwise 0.
std::size_t find_change(const observation& block, const change_search& search = coarse_changes);

} // namespace gr::bca
