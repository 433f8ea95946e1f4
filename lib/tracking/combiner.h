// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The MMSE filter for the present channels, and its outputs.

#include "tracking/estimate.h"

namespace gr::bca {

//! The lags over which a filter for these channels is sought.
lag_range filter_lags(const estimate& state, lag_range limits);

//! The shortest filter that is nearly as good as the longest, with each wanted signal at unit gain.
filter design_filter(const estimate& state, double time, lag_range limits);

waveforms apply(const filter& taps, const signal_set& antennas);

//! A column for each transmitter. In a moving channel the filter moves too.
waveforms outputs(const estimate& state, const window& samples, lag_range limits);

//! The same, into a stream for each transmitter.
void write_outputs(const estimate& state,
                   const window& samples,
                   lag_range limits,
                   sample* const* to);

//! The antennas' covariance at one time, as the estimate has it.
matrix covariance(const estimate& state, double time);

} // namespace gr::bca
