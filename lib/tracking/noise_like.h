// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Transmitters whose samples no model can clean. They stay in the residual, and are told apart
// there by how their power varies over time and frequency, or by their cyclic prefixes.

#include "tracking/channel_fit.h"

namespace gr::bca {

//! How many such transmitters the residual holds.
int count_noise_like(const channel_fit& fit, bool remove_dc);

//! Their channels after one more window.
estimate follow_noise_like(const channel_fit& fit, double fresh, bool remove_dc);

//! What is known of one's signal after one more window of the outputs.
noise_like_fit
describe_noise_like(const estimate& state, int index, const waveforms& outputs, double fresh);

//! Whether one's output is mostly a filtered copy of another's.
bool has_noise_like_echo(const estimate& state, const waveforms& outputs);

//! The power that the others are expected to leak into one of them.
double leak_among_noise_like(const estimate& state, int index);

} // namespace gr::bca
