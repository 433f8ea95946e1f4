// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What an output holds beside its model's reference.

#include "tracking/adapter.h"

namespace gr::bca {

//! The share of the residual that no filter on the reference within `reach` explains.
double unfiltered_share(const waveform& residual, const waveform& reference, int reach);

//! Whether the residual is sub-Gaussian, as that of a hidden transmitter is.
bool hides_a_transmitter(const waveform& residual, const waveform& reference);

//! The share of an output's residual that is the images of the receivers' IQ imbalance. Those that
//! a transmitter sends itself come from its own direction.
double image_share(const adaptation& result, const waveform& residual);

} // namespace gr::bca
