// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What the tags say of each output, and why not everything is separated.

#include "tracking/adapter.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca {

struct rating {
    double inverse_sinr = unknown_inverse_sinr; //!< 1/SINR
    bool single = false;                        //!< the output is known to hold one transmitter
    bool heard = true;                          //!< false if no sample counts
    //! The power of all else, where the signal's own power varies; or else 0.
    double unwanted = 0;
    double power = 1; //!< of the output, where it varies

    //! For another stretch of the same output.
    rating with_output(const waveform_view& z) const;
};

//! Whether every output is known to hold one transmitter, whose signal is understood.
bool is_resolved(const adaptation& result);

//! Each output between two times of the window.
std::vector<rating> rate(const adaptation& result, instant begin, instant end);

//! Whether any output is one transmitter, 3 dB over all else while it is on the air.
bool has_lock(const std::vector<rating>& ratings);
//! Whether any output is one transmitter, 10 dB over all else.
bool has_good_output(const std::vector<rating>& ratings);

//! The likely reason why not everything on the air is separated.
obstacle find_obstacle(const estimate& state,
                       const std::vector<rating>& ratings,
                       const tracking_settings& settings);

} // namespace gr::bca
