// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Tells whether the scene is still the same, by what an estimate leaves of the samples.

#include "tracking/adapter.h"

namespace gr::bca {

//! Whether the samples from `fresh` on, adapted to, are still the scene that `before` describes.
bool continues(const estimate& before, const adaptation& after, instant fresh);

//! Whether the residual, from this sample of the window on, is no more than `before` left.
bool leaves_only_noise(const estimate& before, const adaptation& after, Index begin);

//! What a model leaves of its output, where it knows the signal.
waveform model_residual(const adaptation& result, int k);

struct local_power {
    double ratio; //!< of the mean power in a part to that in the whole
    double count; //!< samples in the part
};

local_power compare_part(const waveform_view& signal, Index begin, Index length);

//! As shared_power(), where the signals' power varies and so no model would show a leak.
double shared_by_outputs(const adaptation& result, Index begin, Index length);

} // namespace gr::bca
