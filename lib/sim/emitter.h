// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/amplifier.h"
#include "sim/modulator.h"
#include "sim/schedule.h"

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
    void silence_off_times(sample* output, std::size_t length);

    modulator d_modulator;
    amplifier d_amplifier;
    oscillator d_carrier;
    schedule d_schedule;
    std::uint64_t d_position = 0;
    bool d_enabled = true;
};

} // namespace gr::bca::sim
