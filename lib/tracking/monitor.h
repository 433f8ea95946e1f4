// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Judges an estimate by what it leaves of the samples. Nothing here changes one.

#include "tracking/adapter.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca {

struct rating {
    double disturbance = unknown_disturbance; //!< 1/SINR
    bool single = false;                      //!< the output is known to hold one transmitter
    bool heard = true;                        //!< false if no sample counts
};

//! Whether the samples from `fresh` on, adapted to, are still the scene that `before` describes.
bool continues(const estimate& before, const adaptation& after, instant fresh);

//! Whether every output is known to hold one transmitter, whose signal is understood.
bool is_resolved(const adaptation& result);

//! Each output between two times of the window.
std::vector<rating> rate(const adaptation& result, instant begin, instant end);

//! Whether any output is one transmitter, 10 dB over all else.
bool has_good_output(const std::vector<rating>& ratings);

//! The likely reason why not everything on the air is separated.
obstacle find_obstacle(const estimate& state,
                       const std::vector<rating>& ratings,
                       const tracking_settings& settings);

} // namespace gr::bca
