// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/constellation.h"
#include "models/pulse_shape.h"

#include <cstdint>
#include <memory>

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

    bool provisional = false; //!< the points were chosen while decisions were unreliable
    double variance = 0.1;    //!< of the noise on a symbol
    double likelihood = 0;    //!< nats a symbol, against Gaussian noise

    //! The peaks within `length` samples from `start`, and the number of the first.
    std::pair<kernels::symbol_times, std::int64_t> peaks(std::int64_t start, Index length) const;
    //! z without the carrier.
    waveform baseband(const waveform_view& z, std::int64_t start, double gain = 1) const;
};

} // namespace gr::bca
