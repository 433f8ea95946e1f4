// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/symbol_grid.h"

namespace gr::bca {

//! Symbols for each measurement of the carrier's phase, and for each step of a loop that has no
//! phase noise to follow.
inline constexpr Index phase_chunk = 32;
inline constexpr Index quiet_chunk = 128;

//! What a stretch of symbols tells of itself.
struct symbol_estimate {
    waveform extrinsic; //!< of each symbol, at any scale
    double count = 0;   //!< of those between the edges
    double power = 0;   //!< their mean, with the noise
    double gain = 0;
    double variance = 0;
    double likelihood = 0; //!< nats a symbol, against Gaussian noise
    double evidence = 0;
    bool reliable = false;
    bool settled = true; //!< another round would find the same gain and variance
};

//! Soft decisions, and a step of expectation-maximisation. A gain of 0 is unknown.
symbol_estimate
estimate_symbols(const modem_state& state, const matched_symbols& symbols, Index edge, double gain);

} // namespace gr::bca
