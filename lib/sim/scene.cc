// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/random.h"

#include <gnuradio/bca/scene.h>
#include <gnuradio/bca/settings.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace gr::bca::sim {
namespace {

//! Keeps every power well inside single precision.
constexpr double max_level_db = 200;
constexpr double max_amplitude = 1e10;
constexpr double max_samples_per_symbol = 1e6;
//! Narrower pulses ring for longer than the shaping filter lasts.
constexpr double min_rolloff = 0.05;
//! Beyond this the channel changes within a few symbols, and nothing could follow it.
constexpr double max_doppler = 0.01;
//! As many as single precision holds.
constexpr int max_bits = 24;
constexpr double min_load = 1e-6;
//! As large as DVB-T2's.
constexpr int max_ofdm_size = 32768;
//! Of a tuner: wide enough for a dead antenna or a dead rail.
constexpr double max_gain_db = 100;
constexpr int max_count = std::numeric_limits<int>::max();

void require(bool holds, const char* message)
{
    if (!holds)
        throw std::invalid_argument(message);
}

void require_range(const char* name, double value, double low, double high)
{
    if (value >= low && value <= high)
        return;
    std::ostringstream message;
    message << name << " must be from " << low << " to " << high << ", not " << value;
    throw std::invalid_argument(message.str());
}

void require_level(const char* name, double db)
{
    require_range(name, db, -max_level_db, max_level_db);
}

void validate(const burst_traffic& bursts)
{
    require_range("the burst length", bursts.length, 0, max_count);
    if (bursts.length == 0)
        return;
    require_range("the burst load", bursts.load, min_load, 1);
    if (bursts.slot == 0)
        return;
    require_range("the slot length", bursts.slot, bursts.length, max_count);
    require_range("the burst jitter", bursts.jitter, 0, bursts.slot - bursts.length);
}

void validate(const transmitter& source)
{
    require_level("power_db", source.power_db);
    require_range("samples_per_symbol", source.samples_per_symbol, 1, max_samples_per_symbol);
    require_range("rolloff", source.rolloff, min_rolloff, 1);
    require_range("carrier_offset (cycles a sample)", source.carrier_offset, -0.5, 0.5);
    require_range("backoff_db", source.backoff_db, -max_level_db, HUGE_VAL);
    require_range("carrier_drift", source.carrier_drift, -0.5, 0.5);
    require_range("linewidth", source.linewidth, 0, 1);
    require_range("the OFDM size", source.ofdm.size, 2, max_ofdm_size);
    require_range("the used OFDM subcarriers", source.ofdm.used, 1, source.ofdm.size - 1);
    require_range("the OFDM prefix", source.ofdm.prefix, 0, source.ofdm.size);
    validate(source.bursts);
    require(source.on_air.empty() || source.bursts.length == 0,
            "a transmitter takes either on_air or bursts");
    std::uint64_t last_end = 0;
    for (const interval& time : source.on_air) {
        require(time.start >= last_end && time.end > time.start,
                "on_air must be in order, without empty or overlapping intervals");
        last_end = time.end;
    }
}

void validate(const tuner& radio)
{
    require_range("a tuner's gain_db", radio.gain_db, -max_gain_db, max_gain_db);
    require_range("iq_gain_db", radio.iq_gain_db, -max_gain_db, max_gain_db);
    require_range("iq_phase (radians)", radio.iq_phase, -M_PI, M_PI);
    require_range("a tuner's frequency_offset", radio.frequency_offset, -0.5, 0.5);
    require_range("a tuner's linewidth", radio.linewidth, 0, 1);
}

void validate(const impairments& faults, std::size_t antennas)
{
    require_range("dc", faults.dc, 0, max_amplitude);
    require_range("impulse_rate", faults.impulse_rate, 0, 1);
    require_level("impulse_power_db", faults.impulse_power_db);
    require_range("full_scale", faults.full_scale, 0, max_amplitude);
    require_range("bits", faults.bits, 0, max_bits);
    require(faults.bits == 0 || faults.full_scale > 0, "bits needs a full_scale above 0");
    require_range("dc_settling", faults.dc_settling, 0, HUGE_VAL);
    require(faults.tuners.empty() || faults.tuners.size() == antennas,
            "tuners must be empty or hold one for each antenna");
    for (const tuner& radio : faults.tuners)
        validate(radio);
}

void validate_propagation(const scene& description)
{
    const auto antennas = static_cast<std::size_t>(description.num_antennas);
    require(description.channel.empty() ||
                description.channel.size() == antennas * description.transmitters.size(),
            "channel must be empty or hold num_antennas gains for each transmitter");
    for (const sample gain : description.channel)
        require_range("a gain in channel", std::abs(gain), 0, max_amplitude);
    require_range("max_condition", description.max_condition, 1, HUGE_VAL);
    require(std::is_sorted(description.jumps.begin(), description.jumps.end()),
            "jumps must be in order");
    require_range("doppler (cycles a sample)", description.doppler, 0, max_doppler);
    for (const echo& path : description.echoes) {
        require_range("an echo's delay", path.delay, 0, max_delay);
        require_level("an echo's power_db", path.power_db);
    }
    require(description.antenna_delays.empty() || description.antenna_delays.size() == antennas,
            "antenna_delays must be empty or hold one delay for each antenna");
    for (const double delay : description.antenna_delays)
        require_range("antenna_delays", delay, 0, max_delay);
}

} // namespace

void validate(const scene& description)
{
    require_range("num_antennas", description.num_antennas, 1, max_inputs);
    require_range("the number of transmitters",
                  static_cast<double>(description.transmitters.size()), 0, max_transmitters);
    require_level("snr_db", description.snr_db);
    require_range("correlation", description.correlation, -1, 1);
    for (const transmitter& source : description.transmitters)
        validate(source);
    validate_propagation(description);
    validate(description.impairments, description.num_antennas);
}

scene make_scene(int num_antennas,
                 const std::vector<modulation>& modulations,
                 double snr_db,
                 std::uint64_t seed)
{
    scene description;
    description.num_antennas = num_antennas;
    description.snr_db = snr_db;
    description.seed = seed;
    for (const modulation kind : modulations)
        description.transmitters.push_back({ kind });
    return description;
}

std::vector<sample> dual_polarisation_link(double isolation_db, std::uint64_t seed)
{
    random_stream random(seed, purpose::MATRIX);
    const double leak = amplitude_from_db(-isolation_db);
    std::vector<sample> link;
    for (const double gain : { 1.0, leak, leak, 1.0 })
        link.emplace_back(gain / std::hypot(1.0, leak) * random.phasor());
    return link;
}

} // namespace gr::bca::sim
