// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <optional>

namespace gr::bca::bearing {

/*!
 * How each receiver passes on one signal that all of them hear, at a mean power of 1. Nothing if
 * some receiver hears less of that signal than of its own noise.
 */
std::optional<column_vector> common_signal_gains(const signal_set& receivers);

} // namespace gr::bca::bearing
