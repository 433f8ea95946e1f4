// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/simulator_c.h>

#include <array>
#include <variant>

using namespace gr::bca;

namespace {

//! One value for all transmitters or antennas, or one for each.
using setting = std::variant<double, std::vector<double>>;
using gains = py::array_t<gr_complex, py::array::c_style | py::array::forcecast>;

constexpr auto simulator_doc = R"(Co-channel transmitters as an antenna array hears them.

There is an output for each antenna. After those, optional outputs give what each transmitter
sent, at unit power. Times are in samples and frequencies in cycles a sample. The arguments marked
* take one value for all transmitters or a list with one for each, and those marked + the same for
the antennas.

Args:
    num_antennas: from 1 to 64.
    modulations: a name for each transmitter: bpsk, qpsk, 8psk, 16qam, 32qam, 64qam, 128qam,
        256qam, 16apsk, 32apsk, gmsk, fsk, tone, fm, noise, uniform, oqpsk, pi4qpsk, am, ssb, ook
        or ofdm.
    snr_db: one 0 dB transmitter's mean power at one antenna, over the noise there.
    seed: the same seed gives the same samples.
    power_db: * each transmitter's power.
    samples_per_symbol: * 1 for plain symbols; above, shaped pulses, each on its own clock.
    rolloff: * of the root-raised-cosine pulses.
    carrier_offset: * from -0.5 to 0.5.
    correlation: between neighbouring transmitters' symbols.
    channel: antennas by transmitters; None draws a Rayleigh channel.
    doppler: the highest Doppler shift of the fading.
    echoes: a (delay, power_db) pair for each further path; delays may be fractional.
    antenna_delays: how late each antenna is.
    burst_length: above 0, random bursts of this length, each from a new direction.
    burst_slot: bursts start in slots of this length; 0 lets them start at any time.
    burst_load: the share of slots used or, without slots, of time on the air.
    dc: the magnitude of each antenna's DC offset.
    impulse_rate: the share of samples hit by impulses, 30 dB above a transmitter.
    rectangular: * True for rectangular pulses.
    backoff_db: * the amplifier's input back-off from saturation; inf is linear.
    carrier_drift: * what the carrier offset gains with each sample.
    linewidth: * of the carrier's phase noise.
    ofdm: the transform's size, the used subcarriers and the prefix's length.
    burst_keep_channel: True lets all of a transmitter's bursts come from one direction.
    echo_start: the first sample at which the echoes are heard.
    dc_start: there is no DC before this sample.
    dc_settling: the time constant with which the DC then rises; 0 is a step.
    tuner_gain_db: + acts on signals and noise alike.
    iq_gain_db: + of Q over I.
    iq_phase: + the error of the quadrature, in radians.
    tuner_offset: + the frequency by which a tuner shifts all that it hears.
    tuner_linewidth: + of each tuner's own phase noise.)";

double value_for(std::size_t index,
                 std::size_t count,
                 const setting& given,
                 const char* name,
                 const char* owner = "transmitter")
{
    const auto* list = std::get_if<std::vector<double>>(&given);
    if (list == nullptr)
        return std::get<double>(given);
    if (list->size() != count && list->size() != 1)
        throw std::invalid_argument(std::string(name) + " must hold one value, or one for each " +
                                    owner);
    return (*list)[index % list->size()];
}

std::vector<gr_complex> channel_for(const sim::scene& description, const gains& channel)
{
    if (channel.ndim() != 2 || channel.shape(0) != description.num_antennas)
        throw std::invalid_argument("channel must have a row for each antenna");
    return { channel.data(), channel.data() + channel.size() };
}

simulator_c::sptr make_simulator(int num_antennas,
                                 const std::vector<std::string>& modulations,
                                 double snr_db,
                                 std::uint64_t seed,
                                 const setting& power_db,
                                 const setting& samples_per_symbol,
                                 const setting& rolloff,
                                 const setting& carrier_offset,
                                 double correlation,
                                 const std::optional<gains>& channel,
                                 double doppler,
                                 const std::vector<std::pair<double, double>>& echoes,
                                 const std::vector<double>& antenna_delays,
                                 int burst_length,
                                 int burst_slot,
                                 double burst_load,
                                 double dc,
                                 double impulse_rate,
                                 const setting& rectangular,
                                 const setting& backoff_db,
                                 const setting& carrier_drift,
                                 const setting& linewidth,
                                 const std::array<int, 3>& ofdm,
                                 bool burst_keep_channel,
                                 std::uint64_t echo_start,
                                 std::uint64_t dc_start,
                                 double dc_settling,
                                 const setting& tuner_gain_db,
                                 const setting& iq_gain_db,
                                 const setting& iq_phase,
                                 const setting& tuner_offset,
                                 const setting& tuner_linewidth)
{
    sim::scene description = sim::make_scene(num_antennas, {}, snr_db, seed);
    for (std::size_t k = 0, count = modulations.size(); k < count; ++k)
        description.transmitters.push_back(
            { sim::modulation_from_name(modulations[k]),
              value_for(k, count, power_db, "power_db"),
              value_for(k, count, samples_per_symbol, "samples_per_symbol"),
              value_for(k, count, rolloff, "rolloff"),
              value_for(k, count, carrier_offset, "carrier_offset"),
              {},
              { burst_length, burst_slot, 0, burst_load, 0, burst_keep_channel },
              value_for(k, count, rectangular, "rectangular") != 0,
              value_for(k, count, backoff_db, "backoff_db"),
              value_for(k, count, carrier_drift, "carrier_drift"),
              value_for(k, count, linewidth, "linewidth"),
              { ofdm[0], ofdm[1], ofdm[2] } });
    description.correlation = correlation;
    if (channel)
        description.channel = channel_for(description, *channel);
    description.doppler = doppler;
    for (const auto& [delay, level_db] : echoes)
        description.echoes.push_back({ delay, level_db, echo_start });
    description.antenna_delays = antenna_delays;
    description.impairments.dc = dc;
    description.impairments.impulse_rate = impulse_rate;
    description.impairments.dc_start = dc_start;
    description.impairments.dc_settling = dc_settling;
    sim::validate(description); // num_antennas bounds the loop below
    for (std::size_t k = 0, count = num_antennas; k < count; ++k)
        description.impairments.tuners.push_back(
            { value_for(k, count, tuner_gain_db, "tuner_gain_db", "antenna"),
              value_for(k, count, iq_gain_db, "iq_gain_db", "antenna"),
              value_for(k, count, iq_phase, "iq_phase", "antenna"),
              value_for(k, count, tuner_offset, "tuner_offset", "antenna"),
              value_for(k, count, tuner_linewidth, "tuner_linewidth", "antenna") });
    return simulator_c::make(description);
}

gains channel_of(const simulator_c& block)
{
    const sim::scene description = block.description();
    const auto columns = static_cast<int>(description.transmitters.size());
    return gains({ description.num_antennas, columns }, block.channel().data());
}

py::tuple symbols_of(const simulator_c& block, int transmitter, std::uint64_t length)
{
    std::vector<double> times;
    std::vector<gr_complex> values;
    for (const sim::symbol& one : sim::sent_symbols(block.description(), transmitter, length)) {
        times.push_back(one.time);
        values.push_back(one.value);
    }
    const auto count = static_cast<py::ssize_t>(times.size());
    return py::make_tuple(py::array(count, times.data()), py::array(count, values.data()));
}

} // namespace

void bind_simulator(py::module_& module)
{
    const sim::scene usual;
    const sim::transmitter plain;
    py::class_<simulator_c, gr::sync_block, gr::block, gr::basic_block, simulator_c::sptr>(
        module, "simulator_c", simulator_doc)
        .def(py::init(&make_simulator), py::arg("num_antennas"), py::arg("modulations"),
             py::arg("snr_db") = usual.snr_db, py::arg("seed") = usual.seed, py::kw_only(),
             py::arg("power_db") = plain.power_db,
             py::arg("samples_per_symbol") = plain.samples_per_symbol,
             py::arg("rolloff") = plain.rolloff, py::arg("carrier_offset") = plain.carrier_offset,
             py::arg("correlation") = usual.correlation, py::arg("channel") = py::none(),
             py::arg("doppler") = usual.doppler, py::arg("echoes") = py::list(),
             py::arg("antenna_delays") = py::list(), py::arg("burst_length") = plain.bursts.length,
             py::arg("burst_slot") = plain.bursts.slot, py::arg("burst_load") = plain.bursts.load,
             py::arg("dc") = usual.impairments.dc,
             py::arg("impulse_rate") = usual.impairments.impulse_rate,
             py::arg("rectangular") = plain.rectangular, py::arg("backoff_db") = plain.backoff_db,
             py::arg("carrier_drift") = plain.carrier_drift, py::arg("linewidth") = plain.linewidth,
             py::arg("ofdm") = py::make_tuple(plain.ofdm.size, plain.ofdm.used, plain.ofdm.prefix),
             py::arg("burst_keep_channel") = plain.bursts.keep_channel, py::arg("echo_start") = 0,
             py::arg("dc_start") = 0, py::arg("dc_settling") = 0.0, py::arg("tuner_gain_db") = 0.0,
             py::arg("iq_gain_db") = 0.0, py::arg("iq_phase") = 0.0, py::arg("tuner_offset") = 0.0,
             py::arg("tuner_linewidth") = 0.0)
        .def("set_snr_db", &simulator_c::set_snr_db, py::arg("snr_db"), "Sets the noise level.")
        .def("set_enabled", &simulator_c::set_enabled, py::arg("enabled"),
             "Switches transmitters on and off; takes a bool for each, or [] for all on.")
        .def("noise_power", &simulator_c::noise_power, "At each antenna, before its tuner.")
        .def("symbols", &symbols_of, py::arg("transmitter"), py::arg("length"),
             "The times and values of a linear modulation's symbols in the first `length` samples.")
        .def("channel", &channel_of,
             "The direct paths now, antennas by transmitters, with their powers.");
}
