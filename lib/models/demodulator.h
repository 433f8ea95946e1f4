// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Decides the symbols in a stretch of one output and modulates them again, following its clock and
// its carrier.

#include "models/modem_state.h"
#include "models/phase_track.h"
#include "models/signal_model.h"

namespace gr::bca {

struct demodulation {
    modem_state state;
    cleaned_signal cleaned; //!< without a model
    waveform symbols;       //!< soft, at unit power and without the carrier
    std::int64_t first_symbol = 0;
    kernels::symbol_times peaks{}; //!< of the symbols, from z's first sample
    oscillator carrier{};          //!< on which the reference lies, from z's first sample
    phase_track deviation{};       //!< from that

    //! For each symbol, the unit phasor with which the reference holds it at its peak.
    waveform phases() const;
};

//! From a state whose phases are nearly right.
demodulation demodulate(const waveform_view& z, std::int64_t start, const modem_state& state);

//! The state with its clock's and its carrier's phases measured anew, without decisions.
modem_state synchronise(const waveform_view& z, std::int64_t start, modem_state state);

} // namespace gr::bca
