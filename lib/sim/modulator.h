// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/ofdm.h"
#include "sim/oscillator.h"
#include "sim/pulse_shaper.h"

#include <optional>

namespace gr::bca::sim {

//! One transmitter's endless baseband signal, at unit power.
class modulator
{
public:
    modulator(const scene& description, int index);
    void generate(sample* output, std::size_t length);

private:
    sample next_message();

    //! Offset QPSK's Q: the same symbols on a later clock.
    struct late_rail {
        symbol_source symbols;
        pulse_shaper shaper;
    };

    modulation d_kind;
    symbol_source d_symbols;
    std::optional<pulse_shaper> d_shaper;
    std::optional<late_rail> d_quadrature;
    std::optional<ofdm_modulator> d_ofdm;
    std::optional<oscillator> d_sideband;
    double d_deviation; // radians a sample for a message of 1; 0 unless the frequency is modulated
    double d_phase = 0;
};

} // namespace gr::bca::sim
