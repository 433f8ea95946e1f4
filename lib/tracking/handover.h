// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Where one transmitter takes over from another, both may be on the air for too few samples to
// make a scene of their own.

#include "tracking/rating.h"

#include <optional>

namespace gr::bca {

struct overlap {
    estimate state; //!< with the transmitters of both scenes
    std::vector<rating> ratings;
    instant end;
};

//! In the samples before the later scene is certain. Nothing unless a transmitter goes on into them
//! that this scene lacks, and the array can part it from a new one.
std::optional<overlap> find_overlap(const estimate& earlier,
                                    const estimate& later,
                                    const window& samples,
                                    const tracking_settings& settings);

} // namespace gr::bca
