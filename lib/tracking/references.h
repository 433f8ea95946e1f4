// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What a new reference needs before it may stand for a transmitter.

#include "tracking/adapter.h"

namespace gr::bca {

//! Whether a signal is another's echo or image. Transmitters that depend on each other share less.
bool is_copy(const waveform& signal, const std::vector<cleaned_signal>& others);

//! Carriers that are known to be two may still keep in step for a whole window.
bool is_known_carrier(const transmitter& source, const waveform_view& z);

//! Whether what an envelope's model leaves of a carrier is a message, and not white noise.
bool is_modulated_carrier(const cleaned_signal& cleaned,
                          const waveform_view& z,
                          double least_share);

//! Upright symbols may stand a quarter turn from their output, which would then jump.
cleaned_signal turned_like(cleaned_signal cleaned, const waveform_view& z);

//! Puts a new reference in step with its transmitter's strongest path.
void follow_strongest_path(waveform& reference, const adaptation& present);

} // namespace gr::bca
