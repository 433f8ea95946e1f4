// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Transmitters whose samples no model can clean. They stay in the residual, and are told apart
// there by how their power varies over time and frequency, or by their cyclic prefixes.

#include "tracking/channel_fit.h"

namespace gr::bca {

//! How many such transmitters the residual holds, of `most`.
int count_noise_like(const channel_fit& fit, int most);

//! Their channels, and what is known of their signals, after one more window.
estimate follow_noise_like(const channel_fit& fit, double fresh);

//! The power that the others are expected to leak into one of them.
double leak_among_noise_like(const estimate& state, int index);

} // namespace gr::bca
