// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Decides the symbols in a stretch of one output and modulates them again, following its clock and
// its carrier.

#include "models/constellation.h"
#include "models/pulse_shape.h"
#include "models/signal_model.h"

namespace gr::bca {

//! A phase that advances steadily with the stream's time.
struct oscillator {
    double time = 0;
    double phase = 0;
    double rate = 0;
    double weight = 0; //!< the information about the rate, from the stretches seen

    double at(double when) const { return phase + rate * (when - time); }
    //! After a stretch around `middle` showed these errors.
    oscillator corrected(double middle, double length, double phase_error, double rate_error) const;
};

struct modem_state {
    //! Null while unknown: the symbols are then taken for a constant envelope.
    const constellation* points = nullptr;
    //! Null at one sample a symbol.
    std::shared_ptr<const pulse_shape> pulse;
    bool staggered = false; //!< the imaginary rail is half a symbol late
    double symbol_turn = 0; //!< radians by which each symbol is turned against the last

    oscillator clock{ 0, 0, 1 }; //!< in symbols; each peaks at a whole number
    oscillator carrier;          //!< in radians
    bool upright = false;        //!< the carrier stands still
    bool wanders = true;         //!< its phase noise shows

    double variance = 0.1; //!< of the noise on a symbol
    double likelihood = 0; //!< nats a symbol, against Gaussian noise

    //! The peaks within `length` samples from `start`, and the number of the first.
    std::pair<kernels::symbol_times, std::int64_t> peaks(std::int64_t start, Index length) const;
    //! z without the carrier.
    waveform baseband(const waveform_view& z, std::int64_t start, double gain = 1) const;
};

struct demodulation {
    modem_state state;
    cleaned_signal cleaned; //!< without a model
    waveform symbols;       //!< soft, at unit power and without the carrier
    std::int64_t first_symbol = 0;
    kernels::symbol_times peaks{}; //!< of the symbols, from z's first sample
};

//! From a state whose phases are nearly right.
demodulation demodulate(const waveform_view& z, std::int64_t start, const modem_state& state);

//! The state with its clock's and its carrier's phases measured anew, without decisions.
modem_state synchronise(const waveform_view& z, std::int64_t start, modem_state state);

} // namespace gr::bca
