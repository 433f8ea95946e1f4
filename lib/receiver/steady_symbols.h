// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/modem_state.h"

#include <optional>

namespace gr::bca {

//! Finds rectangular PSK and offset QPSK. The tracker may take them for a constant envelope, which
//! serves it as well but gives no symbols.
std::optional<modem_state> find_steady_symbols(const waveform_view& z, std::int64_t start);

} // namespace gr::bca
