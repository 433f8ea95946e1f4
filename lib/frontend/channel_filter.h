// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::bca::frontend {

//! Bounds the filter, which has some 43 taps for each unit of decimation.
inline constexpr int max_decimation = 1 << 14;

//! The low-pass filter for one channel. Frequencies are in cycles an input sample.
struct channel_filter {
    int decimation = 1;
    double pass_edge = 0;    //!< flat up to here
    double stop_edge = 0;    //!< 70 dB down from here
    std::vector<float> taps; //!< symmetric, odd in number, with a gain of 1
};

//! Throws std::invalid_argument, naming the parameter and its range.
channel_filter design_channel_filter(double sample_rate, double bandwidth);

} // namespace gr::bca::frontend
