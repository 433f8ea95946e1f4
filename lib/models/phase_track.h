// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/smoothing.h"
#include "estimation/waveform.h"

namespace gr::bca {

//! The carrier's phase over a stretch, against the oscillator's.
struct phase_track {
    smoothed_track fitted;
    double first;   //!< the sample at which the first value holds
    double spacing; //!< samples between values

    double rate() const { return fitted.slope / spacing; }
    //! Turns each sample by `sign` times the phase. Samples are `step` apart, from `offset`.
    void turn(waveform& z, double sign, double offset = 0, double step = 1) const;
};

//! The phase of z against the reference, measured on chunks of about this many samples.
phase_track follow_phase(const waveform& z, const waveform& reference, Index margin, double chunk);

} // namespace gr::bca
