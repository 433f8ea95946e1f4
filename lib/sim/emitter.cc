// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/emitter.h"

#include <algorithm>

namespace gr::bca::sim {
namespace {

//! Half-turns of phase a symbol, for a baseband value of 1.
double modulation_index(modulation kind)
{
    if (kind == modulation::GMSK)
        return 0.5;
    return kind == modulation::FSK || kind == modulation::FM ? 1 : 0;
}

} // namespace

emitter::emitter(const scene& description, int index)
    : d_symbols(description, index), d_schedule(description, index)
{
    const transmitter& source = description.transmitters[index];
    d_deviation = M_PI * modulation_index(source.modulation) / source.samples_per_symbol;
    d_carrier_step = std::polar(1.0, two_pi * source.carrier_offset);
    if (source.samples_per_symbol > 1 && source.modulation != modulation::TONE)
        d_shaper.emplace(pulse_of(source), source.samples_per_symbol,
                         random_stream(description.seed, purpose::CLOCK, index).uniform());
}

void emitter::generate(sample* output, std::size_t length)
{
    modulate(output, length);
    silence_off_times(output, length);
}

void emitter::modulate(sample* output, std::size_t length)
{
    for (std::size_t n = 0; n < length; ++n)
        output[n] = d_shaper ? d_shaper->next(d_symbols) : d_symbols.next();
    if (d_deviation != 0)
        for (std::size_t n = 0; n < length; ++n) {
            d_phase = std::remainder(d_phase + d_deviation * output[n].real(), two_pi);
            output[n] = std::polar(1.0F, static_cast<float>(d_phase));
        }
    if (d_carrier_step != 1.0)
        for (std::size_t n = 0; n < length; ++n) {
            output[n] = times(output[n], sample(d_carrier));
            d_carrier = times(d_carrier, d_carrier_step);
        }
}

void emitter::silence_off_times(sample* output, std::size_t length)
{
    while (length > 0) {
        d_schedule.advance_to(d_position);
        const auto run =
            std::min<std::uint64_t>(length, d_schedule.next_edge(d_position) - d_position);
        if (!d_enabled || !d_schedule.is_on(d_position))
            std::fill_n(output, run, sample());
        output += run;
        length -= run;
        d_position += run;
    }
}

} // namespace gr::bca::sim
