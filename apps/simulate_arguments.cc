// SPDX-License-Identifier: GPL-3.0-or-later
#include "arguments.h"
#include "array_option.h"
#include "option_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gr::bca::cli {
namespace {

using text = const std::string&;

constexpr auto usage = R"(Usage: gr_bca simulate --output NAME [options]

Simulates co-channel transmitters as an antenna array hears them. It writes the
capture as NAME.sigmf-collection, and what each transmitter sent to NAME_truth/.
A LIST has one value for all, or one for each with commas between.
)";

constexpr auto examples = R"(  gr_bca simulate --output scene
  gr_bca simulate --output scene --antennas 5 --modulation qpsk,16qam,gmsk \
      --samples-per-symbol 4 --carrier-offset 1k,-2k,0 --power 0,-10,0
  gr_bca simulate --output echoes --echo 1:-6 --echo 2.5:-10 --delay 0,0,40,0
  gr_bca simulate --output ships --antennas 2 --modulation gmsk \
      --samples-per-symbol 5 --sample-rate 48k --burst-length 1280
)";

//! Enough for some fifty blocks, and written in a moment.
constexpr std::uint64_t default_samples = 100000;
constexpr double default_sample_rate = 1e6;
constexpr int default_sources = 2;
//! Up to here a double holds every whole number.
constexpr double largest_count = 1e15;

//! The options that describe transmitters, before they are dealt out to each.
struct transmitter_lists {
    std::optional<int> count;
    std::vector<sim::modulation> modulations{ sim::modulation::QPSK };
    std::vector<double> powers_db{ 0 };
    std::vector<double> samples_per_symbol{ 1 };
    std::vector<double> carrier_offsets{ 0 };
    std::vector<double> bearings;
    std::string array;
    sim::burst_traffic bursts;
};

template <typename Convert>
auto to_list(text value, Convert convert)
{
    std::vector<decltype(convert(value))> list;
    for (const std::string& part : split(value)) {
        list.push_back(convert(part));
    }
    return list;
}

sim::echo to_echo(text value)
{
    const std::vector<std::string> parts = split(value, ':');
    if (parts.size() != 2) {
        throw std::invalid_argument("must be DELAY:DB, as in 2.5:-6, not '" + value + "'");
    }
    return { to_number(parts[0]), to_number(parts[1]) };
}

template <typename Value>
Value dealt(const char* option,
            const std::vector<Value>& list,
            std::size_t index,
            std::size_t count)
{
    if (list.size() != 1 && list.size() != count) {
        throw std::invalid_argument(
            fmt::format("{} has {} values, for {} transmitters", option, list.size(), count));
    }
    return list[index % list.size()];
}

std::vector<sim::transmitter> deal(const transmitter_lists& lists, double sample_rate)
{
    const std::size_t longest = std::max({ lists.modulations.size(), lists.powers_db.size(),
                                           lists.samples_per_symbol.size(),
                                           lists.carrier_offsets.size(), lists.bearings.size() });
    const std::size_t count = lists.count.value_or(longest > 1 ? longest : default_sources);
    std::vector<sim::transmitter> transmitters(count);
    for (std::size_t k = 0; k < count; ++k) {
        sim::transmitter& one = transmitters[k];
        one.modulation = dealt("--modulation", lists.modulations, k, count);
        one.power_db = dealt("--power", lists.powers_db, k, count);
        one.samples_per_symbol = dealt("--samples-per-symbol", lists.samples_per_symbol, k, count);
        one.carrier_offset =
            dealt("--carrier-offset", lists.carrier_offsets, k, count) / sample_rate;
        one.bursts = lists.bursts;
    }
    return transmitters;
}

//! Makes each direct path a plane wave.
void aim(const transmitter_lists& lists, simulate_options& options)
{
    if (lists.bearings.empty() || lists.array.empty() || options.frequency == 0) {
        throw std::invalid_argument("plane waves need all of --bearing, --array and --frequency");
    }
    sim::scene& scene = options.scene;
    const bearing::geometry array = to_array(lists.array, scene.num_antennas, options.frequency);
    const std::size_t count = scene.transmitters.size();
    scene.channel.resize(array.size() * count);
    for (std::size_t k = 0; k < count; ++k) {
        sim::transmitter& one = scene.transmitters[k];
        one.bursts.keep_channel = true;
        const column_vector phasors = bearing::steering_vector(
            array, options.frequency + one.carrier_offset * options.sample_rate,
            dealt("--bearing", lists.bearings, k, count));
        for (Index antenna = 0; antenna < phasors.size(); ++antenna) {
            scene.channel[antenna * count + k] = sample(phasors(antenna));
        }
    }
}

void add_capture_options(option_table& table, simulate_options& options)
{
    sim::scene& scene = options.scene;
    table.heading("Options");
    table.add("output,o", "NAME", "the stem of the files to write",
              [&](text value) { options.output = to_output(value); });
    table.add_flag("force", "replace earlier files of that name", [&] { options.force = true; });
    table.add("antennas", "N", fmt::format("in the array ({})", scene.num_antennas),
              [&](text value) { scene.num_antennas = to_int(value, 1, max_inputs); });
    table.add("samples", "N", fmt::format("of each antenna ({})", options.samples),
              [&](text value) {
                  options.samples = static_cast<std::uint64_t>(to_whole(value, 1, largest_count));
              });
    table.add("sample-rate", "HZ", fmt::format("of the capture ({})", options.sample_rate),
              [&](text value) { options.sample_rate = to_positive(value); });
    table.add("frequency", "HZ", "of its centre, for the metadata",
              [&](text value) { options.frequency = to_number(value); });
    table.add("snr", "DB", fmt::format("of a 0 dB transmitter at one antenna ({})", scene.snr_db),
              [&](text value) { scene.snr_db = to_number(value); });
    table.add("seed", "N", fmt::format("of everything random ({})", scene.seed), [&](text value) {
        scene.seed = static_cast<std::uint64_t>(to_whole(value, 0, largest_count));
    });
}

void add_transmitter_options(option_table& table, transmitter_lists& lists)
{
    constexpr int longest_burst = std::numeric_limits<int>::max();
    table.heading("Transmitters");
    table.add("sources", "N", fmt::format("how many (as the longest LIST, or {})", default_sources),
              [&](text value) { lists.count = to_int(value, 0, sim::max_transmitters); });
    table.add("modulation", "LIST",
              fmt::format("{} (qpsk)", fmt::join(sim::modulation_names(), ", ")),
              [&](text value) { lists.modulations = to_list(value, sim::modulation_from_name); });
    table.add("power", "LIST", "in dB (0)",
              [&](text value) { lists.powers_db = to_list(value, to_number); });
    table.add("samples-per-symbol", "LIST", "above 1, pulse shaped (1)",
              [&](text value) { lists.samples_per_symbol = to_list(value, to_number); });
    table.add("carrier-offset", "LIST", "in Hz (0)",
              [&](text value) { lists.carrier_offsets = to_list(value, to_number); });
    table.add("bearing", "LIST", "in degrees, for plane waves (a random gain at each antenna)",
              [&](text value) { lists.bearings = to_list(value, to_number); });
    table.add("array", "ARRAY", "the antennas that they reach, as for scan",
              [&](text value) { lists.array = value; });

    sim::burst_traffic& bursts = lists.bursts;
    table.add("burst-length", "N", "send bursts of N samples, each from a new direction",
              [&](text value) { bursts.length = to_int(value, 1, longest_burst); });
    table.add("burst-slot", "N", "start them in slots of N samples (at any time)",
              [&](text value) { bursts.slot = to_int(value, 1, longest_burst); });
    table.add("burst-load", "X",
              fmt::format("each transmitter's share of the slots or of the time ({})", bursts.load),
              [&](text value) { bursts.load = to_number(value); });
}

//! The Doppler shift stays in Hz until the sample rate is known.
void add_channel_options(option_table& table, sim::scene& scene)
{
    table.heading("Channel and receiver");
    table.add("echo", "DELAY:DB", "a further path, in samples and dB; may be repeated",
              [&](text value) { scene.echoes.push_back(to_echo(value)); });
    table.add("delay", "N,N,...", "how many samples late each antenna is",
              [&](text value) { scene.antenna_delays = to_list(value, to_number); });
    table.add("doppler", "HZ", "the highest Doppler shift of the fading (0)",
              [&](text value) { scene.doppler = to_number(value); });
    table.add("dc", "X", "the size of each antenna's DC offset (0)",
              [&](text value) { scene.impairments.dc = to_number(value); });
    table.add("clip", "X", "the level at which I and Q are clipped (never)",
              [&](text value) { scene.impairments.full_scale = to_positive(value); });
}

} // namespace

std::optional<simulate_options> parse_simulate(const arguments& words)
{
    simulate_options options;
    options.samples = default_samples;
    options.sample_rate = default_sample_rate;
    transmitter_lists lists;
    option_table table;
    add_capture_options(table, options);
    add_transmitter_options(table, lists);
    add_channel_options(table, options.scene);
    if (!table.parse(words, usage, examples)) {
        return std::nullopt;
    }
    if (options.output.empty()) {
        throw std::invalid_argument("--output is missing");
    }
    const sim::burst_traffic& bursts = lists.bursts;
    if (bursts.length == 0 && (bursts.slot != 0 || bursts.load != sim::burst_traffic{}.load)) {
        throw std::invalid_argument("--burst-slot and --burst-load need --burst-length");
    }
    capture::validate_tuning(options.sample_rate, options.frequency);
    options.scene.transmitters = deal(lists, options.sample_rate);
    if (!lists.bearings.empty() || !lists.array.empty()) {
        aim(lists, options);
    }
    options.scene.doppler /= options.sample_rate;
    return options;
}

} // namespace gr::bca::cli
