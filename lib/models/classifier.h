// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/demodulator.h"

namespace gr::bca {

//! The likeliest constellation of symbols at any gain and on any carrier, as a state at one sample
//! a symbol. It has no points if none is likelier than noise.
modem_state classify_symbols(const waveform_view& symbols, std::int64_t start);

} // namespace gr::bca
