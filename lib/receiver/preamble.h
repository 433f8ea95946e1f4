// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Tells known symbols from data. Random data exceeds a likelihood ratio of 1 / p with a probability
// of at most p, whatever the constellation and the noise.

#include "models/constellation.h"

#include <optional>

namespace gr::bca {

//! The fewest symbols of this preamble's alphabet that can be told from data.
std::size_t shortest_preamble(const std::vector<sample>& preamble);

//! If these symbols are the preamble, at any scale: the turn that puts them the right way up.
std::optional<double> match_preamble(const waveform_view& symbols,
                                     const waveform_view& preamble,
                                     const constellation& points,
                                     double variance);

} // namespace gr::bca
