// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/modulator.h"

#include "sim/schedule.h"

#include <stdexcept>

namespace gr::bca::sim {
namespace {

//! The message's RMS against the carrier; only the loudest syllables' peaks overmodulate.
constexpr float am_depth = 0.2F;

//! Half-turns of phase a symbol, for a message of 1.
double modulation_index(modulation kind)
{
    if (kind == modulation::GMSK)
        return 0.5;
    return kind == modulation::FSK || kind == modulation::FM ? 1 : 0;
}

double clock_phase(const scene& description, int index)
{
    return random_stream(description.seed, purpose::CLOCK, index).uniform();
}

} // namespace

modulator::modulator(const scene& description, int index)
    : d_kind(description.transmitters[index].modulation), d_symbols(description, index)
{
    const transmitter& source = description.transmitters[index];
    const double period = source.samples_per_symbol;
    const double clock = clock_phase(description, index);
    d_deviation = M_PI * modulation_index(d_kind) / period;
    if (d_kind == modulation::OFDM)
        d_ofdm.emplace(source.ofdm, period, clock);
    else if (period > 1 && d_kind != modulation::TONE)
        d_shaper.emplace(pulse_of(source), period, clock);
    if (d_shaper && d_kind == modulation::OQPSK)
        d_quadrature = late_rail{ d_symbols, { pulse_of(source), period, clock - 0.5 } };
    // Weaver's method: the message, made about 0 Hz, moves up until its lower edge is there.
    if (d_kind == modulation::SSB)
        d_sideband.emplace((1 + source.rolloff) / (2 * period), 0, 0,
                           random_stream(description.seed, purpose::PHASE_NOISE));
}

sample modulator::next_message()
{
    if (d_ofdm)
        return d_ofdm->next(d_symbols);
    sample value = d_shaper ? d_shaper->next(d_symbols) : d_symbols.next();
    if (d_quadrature)
        value.imag(d_quadrature->shaper.next(d_quadrature->symbols).imag());
    return value;
}

void modulator::generate(sample* output, std::size_t length)
{
    for (std::size_t n = 0; n < length; ++n)
        output[n] = next_message();
    if (d_deviation != 0)
        for (std::size_t n = 0; n < length; ++n) {
            d_phase = std::remainder(d_phase + d_deviation * output[n].real(), two_pi);
            output[n] = std::polar(1.0F, static_cast<float>(d_phase));
        }
    if (d_kind == modulation::AM)
        for (std::size_t n = 0; n < length; ++n)
            output[n] =
                (1 + am_depth * std::sqrt(2.0F) * output[n].real()) / std::hypot(1.0F, am_depth);
    if (d_sideband)
        d_sideband->mix(output, length);
}

std::vector<symbol> sent_symbols(const scene& description, int index, std::uint64_t length)
{
    validate(description);
    if (index < 0 || index >= static_cast<int>(description.transmitters.size()) ||
        constellation(description.transmitters[index].modulation).empty())
        throw std::invalid_argument("transmitter " + std::to_string(index) +
                                    " is not one with a linear modulation");
    const transmitter& source = description.transmitters[index];
    const double period = source.samples_per_symbol;
    const double first =
        period > 1 ? pulse_shaper::first_peak(pulse_of(source), clock_phase(description, index))
                   : 0;
    symbol_source values(description, index);
    schedule on_air(description, index);
    std::vector<symbol> sent;
    for (std::uint64_t k = 0;; ++k) {
        const symbol one{ (first + static_cast<double>(k)) * period, values.next() };
        if (one.time >= static_cast<double>(length))
            return sent;
        if (one.time < 0)
            continue;
        const auto position = static_cast<std::uint64_t>(one.time);
        on_air.advance_to(position);
        if (on_air.is_on(position))
            sent.push_back(one);
    }
}

} // namespace gr::bca::sim
