// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/signal_model.h"

namespace gr::bca {

//! Fits every family to an output and returns the likeliest. Its evidence may be none.
cleaned_signal recognise(const waveform_view& z, std::int64_t start);

//! The same, but it looks for symbols in a steady envelope too, as rectangular pulses leave it.
cleaned_signal recognise_symbols(const waveform_view& z, std::int64_t start);

//! Whether a model explains an output enough better than another to take its place.
bool is_better(const model_fit& challenger, const model_fit& holder);

} // namespace gr::bca
