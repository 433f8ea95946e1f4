// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The tracker's constants that follow neither from a probability nor from physics.

namespace gr::bca::tuning {

//! Taps or motion that are beyond chance must also gain this many nats a sample: 0.13 dB.
inline constexpr double worthwhile_gain = 0.03;
//! Nats that a tap must gain for each antenna. Noise alone gains 1.
inline constexpr double tap_penalty = 2.5;
//! The share of a channel's common rotation that each fit hands over to its signal's carrier.
inline constexpr double carrier_handover = 0.2;
//! Samples for each coefficient of a channel or of a blind equaliser.
inline constexpr int samples_a_parameter = 16;

} // namespace gr::bca::tuning
