// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Signs that outputs of about unit power, and without a model, are still mixtures.

#include "estimation/waveform.h"

namespace gr::bca {

//! The largest share of their power that two outputs have in common for a while; 0 within chance.
double shared_power(const signal_set& outputs);

//! Signals that fade too fast to follow seem to pause. But then the outputs resemble each other in
//! most short stretches, which independent signals without carriers do not.
bool fade_together(const signal_set& z);

//! What a stretch in which one output is quietest against the others shows of their leak into it.
struct leak_reading {
    double at_most; //!< its power over theirs
    double found;   //!< the part of that which short filters on them explain; 0 within chance
};
leak_reading read_leak(const signal_set& outputs, Index index);

//! Nats in favour of two signals having something in common at many frequencies. Lines count for
//! little, since any two that are near each other keep in step.
double broadband_dependence(const waveform_view& a, const waveform_view& b);

} // namespace gr::bca
