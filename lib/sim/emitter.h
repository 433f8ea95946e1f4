// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/pulse_shaper.h"
#include "sim/schedule.h"
#include "sim/symbols.h"

#include <optional>

namespace gr::bca::sim {

//! What one transmitter puts on the air, at unit power.
class emitter
{
public:
    emitter(const scene& description, int index);

    void generate(sample* output, std::size_t length);
    void set_enabled(bool enabled) { d_enabled = enabled; }
    bool enabled() const { return d_enabled; }

private:
    void modulate(sample* output, std::size_t length);
    void silence_off_times(sample* output, std::size_t length);

    symbol_source d_symbols;
    std::optional<pulse_shaper> d_shaper;
    schedule d_schedule;
    double d_deviation; // radians a sample for a baseband value of 1; 0 for a linear modulation
    double d_phase = 0;
    std::complex<double> d_carrier = 1;
    std::complex<double> d_carrier_step;
    std::uint64_t d_position = 0;
    bool d_enabled = true;
};

} // namespace gr::bca::sim
