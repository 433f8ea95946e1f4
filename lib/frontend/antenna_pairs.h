// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

//! Noise exceeds its median power this many times over with a probability of 2^-32.
inline constexpr float chance_over_median = 32;

//! What two antennas' cross-correlation shows.
struct antenna_pair {
    int first;
    int second;
    //! Of the one peak, over the floor; 0 if no compact peak stands out, and then the lag means
    //! nothing.
    double strength = 0;
    int lag = 0;           //!< by which the second is later than the first
    bool far = false;      //!< the peak is further from lag 0 than its width and echoes explain
    bool together = false; //!< they share a signal near lag 0
};

//! Takes finite, centred rows of equal length. Gives no pairs if they are too short.
std::vector<antenna_pair> correlate_pairs(const stretch& antennas, int max_offset);

} // namespace gr::bca::frontend
