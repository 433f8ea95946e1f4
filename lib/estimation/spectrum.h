// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What one signal's spectrum says: how many of its samples are independent, and its noise floor.

#include "kernels/planar.h"

#include <array>
#include <complex>

namespace gr::bca {

//! Enough to resolve the floor beside a signal at two samples a symbol.
inline constexpr int longest_lag = 32;

//! Normalised to 1 at lag 0.
using autocorrelation = std::array<std::complex<double>, longest_lag + 1>;

//! `scratch` is a signal of the same size, and may be `z` itself.
autocorrelation
estimate_autocorrelation(kernels::signal z, std::size_t length, kernels::mutable_signal scratch);

//! How many samples are worth one independent sample, in the mean of a product of two signals.
double colour(const autocorrelation& first, const autocorrelation& second, double count);

//! The share of the power that is white noise, read off where the signal leaves the band empty.
//! It is 1 for a signal that fills the band.
double noise_floor(const autocorrelation& lags);

} // namespace gr::bca
