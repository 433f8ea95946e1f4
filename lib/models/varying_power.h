// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Speech, AM, keyed carriers, pulses and coloured noise: Gaussian, with a variance for each time
// and frequency. No sample of such a signal can be cleaned, but its quiet cells show every leak.

#include "estimation/waveform.h"

namespace gr::bca {

//! Signals in some orthonormal basis, ordered so that each `cell` values share one variance.
struct tiling {
    waveforms values;
    Index cell;
    //! For each cell, up to 1. Noise tells nothing of the leaks, so a quiet cell gets little.
    Eigen::ArrayXf weights;
};

tiling tile_in_time(const waveforms& signals);
tiling tile_in_time_and_frequency(const waveforms& signals);

//! Whether a signal is quiet more often than noise is.
bool has_pauses(const waveform_view& z);
//! Whether it, or what is new in each of its samples, has pauses.
bool has_varying_power(const waveform_view& z);

// Upper bounds on the power of all else in an output. Each is near the output's own power if
// the signal lacks the property that it rests on.

//! From the signal's pauses.
double power_in_pauses(const waveform_view& z);
//! The same for pauses of three cells or more, from the cells that lie between the quietest.
//! Choosing a cell by its own energy would favour the interference's fades. It needs three cells.
double power_between_quiet_cells(const waveform_view& z, Index cell);
//! From what is in quadrature to the carrier, as neither AM's message nor keying is.
double power_in_quadrature(const waveform_view& z);

} // namespace gr::bca
