// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/demodulator.h"

namespace gr::bca {

//! Whether there are enough, and neighbours are as unlike as data makes them.
bool may_be_symbols(const waveform_view& symbols);

//! The likeliest constellation of symbols at any gain and on any carrier, as a state at one sample
//! a symbol. It has no points if none is likelier than noise.
modem_state classify_symbols(const waveform_view& symbols, std::int64_t start);

} // namespace gr::bca
