// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

namespace gr::bca {

//! The highest power of the time in a channel.
inline constexpr int highest_degree = 3;

//! In samples. The leaks of the weakest models are then 60 dB down.
inline constexpr double longest_memory = 1 << 20;

struct channel_fit {
    estimate state;     //!< with new channels, DC and noise, and the old filter
    waveforms residual; //!< zero where a sample was not used
    double count;       //!< samples used
};

struct fit_plan {
    std::vector<lag_range> lags; //!< for each transmitter
    int degree;                  //!< that the channels had last; the fit may go one higher
    double fresh;                //!< samples that no earlier fit has counted
    Index remembered = 0; //!< samples before the window for which the prior's polynomials stand
};

//! The regression of the antennas on the references, weighed against what was known.
channel_fit fit_channels(const estimate& prior,
                         const window& samples,
                         const std::vector<cleaned_signal>& references,
                         const fit_plan& plan,
                         const tracking_settings& settings);

} // namespace gr::bca
