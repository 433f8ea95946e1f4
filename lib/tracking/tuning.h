// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The tracker's constants that follow neither from a probability nor from physics.

namespace gr::bca::tuning {

//! Taps or motion that are beyond chance must also gain this many nats a sample: 0.13 dB.
inline constexpr double worthwhile_gain = 0.03;
//! The chance that a tap with nothing in it ends a channel. One too few costs more than one too
//! many.
inline constexpr double spare_tap_alarm = 0.1;
//! Samples for each coefficient of a channel or of a blind equaliser.
inline constexpr int samples_a_parameter = 16;

} // namespace gr::bca::tuning
