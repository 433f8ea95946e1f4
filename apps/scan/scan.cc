// SPDX-License-Identifier: GPL-3.0-or-later
#include "array_option.h"
#include "capture/error.h"
#include "progress.h"
#include "replay.h"
#include "scan/recordings.h"
#include "scan/table.h"
#include "summary.h"
#include "text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <sys/resource.h>

namespace gr::bca::cli {
namespace {

//! Of channels times antennas. Each takes a thread, two files and about a megabyte.
constexpr std::size_t most_streams = 2048;

//! GNU Radio gives each block a thread, so this confines them. Returns how many cores they have.
int use_cores(std::optional<int> most)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof(cores), &cores) != 0) {
        return most.value_or(1);
    }
    // The present core goes last, so that scans side by side do not all take the same.
    for (int core = sched_getcpu() + 1; most && CPU_COUNT(&cores) > *most; ++core) {
        CPU_CLR(core % CPU_SETSIZE, &cores);
    }
    sched_setaffinity(0, sizeof(cores), &cores);
    return CPU_COUNT(&cores);
}

void allow_many_files()
{
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

void require_scannable(const capture::recording& source)
{
    const auto require = [&](bool holds, const char* cause) {
        if (!holds) {
            throw capture::settings_error(source.name, cause);
        }
    };
    require(std::none_of(source.tracks.begin(), source.tracks.end(),
                         [](const auto& one) { return one.length() == capture::unknown_length; }),
            "scan reads a capture twice, which a pipe does not allow; save it as a file");
    require(source.is_complex(), "scan needs complex samples, and it holds real ones");
    require(source.sample_rate.has_value(),
            "it does not say its sample rate, which scan needs; give --sample-rate");
}

//! The user's or else the capture's; empty if there is none.
bearing::geometry choose_array(const scan_options& options, const capture::recording& source)
{
    bearing::geometry stated;
    for (const auto& [x, y, z] : source.antennas) {
        stated.push_back({ x, y });
    }
    const std::optional<double> frequency = source.segments.front().frequency;
    if (!options.array) {
        try {
            if (stated.size() > 1) {
                bearing::validate(stated, frequency.value_or(0));
                return stated;
            }
        } catch (const std::invalid_argument& wrong) {
            complain(std::string("note: the capture's own array gives no bearings: ") +
                     wrong.what());
        }
        return {};
    }
    if (!frequency) {
        throw capture::settings_error(
            source.name, "it does not say its frequency, which --array needs; give --frequency");
    }
    bearing::geometry given = to_array(*options.array, source.channels(), *frequency);
    if (bearing::aperture(stated) > 0 && !bearing::are_alike(given, stated, *frequency)) {
        std::vector<std::string> places;
        for (const auto& [x, y] : stated) {
            places.push_back(fmt::format("{:.3f},{:.3f}", x, y));
        }
        throw capture::settings_error(
            source.name,
            fmt::format("it says that its antennas stand at {}, which --array "
                        "contradicts; leave that out, or mend spatial:element_geometry",
                        fmt::join(places, " ")));
    }
    return given;
}

void run_chains(const input& from, std::deque<channel_chain>& chains)
{
    const replay<sample> capture(from, 0);
    const gr::top_block_sptr graph = capture.start_graph();
    for (const channel_chain& chain : chains) {
        chain.connect(*graph, capture.antennas());
    }
    capture.run(*graph, "Separating: ");
    std::string error = capture.error();
    for (const channel_chain& chain : chains) {
        error = error.empty() ? chain.error() : error;
    }
    if (!error.empty()) {
        throw std::runtime_error(error + "; nothing was written");
    }
    for (channel_chain& chain : chains) {
        chain.conclude();
    }
}

void say_unresolved(const std::deque<channel_chain>& chains)
{
    // Impulses or a step in the gain leave many.
    constexpr std::size_t most_lines = 5;
    std::size_t count = 0;
    for (const channel_chain& chain : chains) {
        if (chain.uses().empty() && ++count <= most_lines) {
            say(fmt::format("Nothing locked in the channel --offset {} --bandwidth {}.",
                            chain.plan().offset, chain.plan().bandwidth));
        }
    }
    if (count > most_lines) {
        say(fmt::format("Nor did it in {} more.", count - most_lines));
    }
}

void conclude(const std::vector<transmitter>& found, bool has_array, const capture::path& folder)
{
    if (found.empty()) {
        say(fmt::format("No transmitter was found, so {} is empty.",
                        (folder / capture::table_name).string()));
        return;
    }
    say(fmt::format("Wrote {} to {}", counted(found.size(), "transmitter"), folder.string()));
    say();
    say_transmitters(found);
    const auto without = std::count_if(found.begin(), found.end(),
                                       [](const transmitter& one) { return !one.bearing; });
    if (has_array && without > 0) {
        say();
        say(fmt::format("No single direction fits {} of them: echoes, uncalibrated receivers, or "
                        "antennas that are too far apart or not where they are said to be.",
                        without));
    }
}

} // namespace

exit_status scan(const scan_options& options)
{
    const int cores = use_cores(options.threads);
    allow_many_files();
    capture::recording source =
        capture::open_recording(options.input.names, options.input.settings);
    require_scannable(source);
    const bearing::geometry array = choose_array(options, source);
    check_output(options.output, options.force, source);
    const input from(std::move(source), options.input);
    introduce(from);

    catch_interruptions();
    capture::draft place(capture::output_names::of_transmitters(options.output), options.force,
                         /*aside=*/true);
    const band_search band = search_band(from, cores);
    if (const std::size_t most = most_streams / from.source().channels();
        band.channels.size() > most) {
        throw std::runtime_error(
            fmt::format("{} channels are occupied, and at most {} can be taken "
                        "at once; scan a part with --offset and --bandwidth",
                        band.channels.size(), most));
    }
    const auto gains = calibrate(from, band.channels, array);
    const capture::path ports = place.folder() / "channels";
    std::deque<channel_chain> chains;
    for (std::size_t k = 0; k < band.channels.size(); ++k) {
        chains.emplace_back(from, band.channels[k], gains[k], ports / std::to_string(k));
    }
    run_chains(from, chains);

    const std::vector<transmitter> found = list_transmitters(chains, array);
    write_recordings(found, place.folder());
    capture::replace_file(place.folder() / capture::table_name, format_table(found));
    capture::replace_file(place.folder() / capture::spectrogram_name, band.spectrogram);
    std::filesystem::remove_all(ports);
    place.publish();

    say_notes(from);
    if (band.stand_out) {
        say_unresolved(chains);
    }
    conclude(found, !array.empty(), options.output);
    throw_if_interrupted();
    return found.empty() ? NOTHING_FOUND : DONE;
}

} // namespace gr::bca::cli
