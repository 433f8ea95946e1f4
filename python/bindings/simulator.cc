// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/bca/simulator_c.h>

#include <variant>

using namespace gr::bca;

namespace {

//! One value for all transmitters, or one for each.
using setting = std::variant<double, std::vector<double>>;
using gains = py::array_t<gr_complex, py::array::c_style | py::array::forcecast>;

constexpr auto simulator_doc = R"(Co-channel transmitters as an antenna array hears them.

There is an output for each antenna. After those, optional outputs give what each transmitter
sent, at unit power. Times are in samples and frequencies in cycles a sample. The arguments marked
* take one value for all transmitters or a list with one for each.

Args:
    num_antennas: from 1 to 64.
    modulations: a name for each transmitter: bpsk, qpsk, 8psk, 16qam, 32qam, 64qam, 128qam,
        256qam, 16apsk, 32apsk, gmsk, fsk, tone, fm, noise or uniform.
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
    impulse_rate: the share of samples hit by impulses, 30 dB above a transmitter.)";

double value_for(std::size_t index, std::size_t count, const setting& given, const char* name)
{
    const auto* list = std::get_if<std::vector<double>>(&given);
    if (list == nullptr)
        return std::get<double>(given);
    if (list->size() != count && list->size() != 1)
        throw std::invalid_argument(std::string(name) +
                                    " must hold one value, or one for each transmitter");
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
                                 double impulse_rate)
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
              { burst_length, burst_slot, 0, burst_load } });
    description.correlation = correlation;
    if (channel)
        description.channel = channel_for(description, *channel);
    description.doppler = doppler;
    for (const auto& [delay, level_db] : echoes)
        description.echoes.push_back({ delay, level_db });
    description.antenna_delays = antenna_delays;
    description.impairments.dc = dc;
    description.impairments.impulse_rate = impulse_rate;
    return simulator_c::make(description);
}

gains channel_of(const simulator_c& block)
{
    const sim::scene description = block.description();
    const auto columns = static_cast<int>(description.transmitters.size());
    return gains({ description.num_antennas, columns }, block.channel().data());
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
             py::arg("impulse_rate") = usual.impairments.impulse_rate)
        .def("set_snr_db", &simulator_c::set_snr_db, py::arg("snr_db"), "Sets the noise level.")
        .def("set_enabled", &simulator_c::set_enabled, py::arg("enabled"),
             "Switches transmitters on and off; takes a bool for each, or [] for all on.")
        .def("noise_power", &simulator_c::noise_power, "At each antenna.")
        .def("channel", &channel_of,
             "The direct paths now, antennas by transmitters, with their powers.");
}
