// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/error.h"
#include "capture/output_names.h"
#include "pipe_sink.h"
#include "progress.h"
#include "summary.h"
#include "survey/bands.h"
#include "text.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::cli {
namespace {

void require_array(const capture::recording& source)
{
    if (source.channels() > 1) {
        return;
    }
    std::string advice = "name a file for each";
    if (source.format == capture::headerless) {
        advice += ", or give --channels if this one interleaves them";
    } else if (source.format.rfind("WAV", 0) == 0 && source.is_complex()) {
        advice += ", or give --real if these are two signals and not I and Q";
    }
    throw capture::file_error(
        source.name, "one channel only, and separating takes two antennas or more; " + advice);
}

separator_settings choose_settings(const separate_options& options, const input& from)
{
    const capture::recording& source = from.source();
    separator_settings settings = from.fitted(options.separator);
    settings.num_outputs = options.sources.value_or(settings.num_inputs);

    if (settings.num_outputs > settings.num_inputs) {
        throw capture::settings_error(source.name,
                                      fmt::format("its {} channels cannot separate --sources {}",
                                                  settings.num_inputs, settings.num_outputs));
    }
    if (options.port >= settings.num_outputs) {
        throw capture::settings_error(
            source.name, fmt::format("--port counts its {} from 0, so it cannot be {}",
                                     counted(settings.num_outputs, "source"), *options.port));
    }
    if (options.port && !source.is_complex()) {
        throw capture::settings_error(source.name,
                                      "--output - needs complex samples, and it holds real ones");
    }
    if (options.symbols && !source.is_complex()) {
        throw capture::settings_error(source.name,
                                      "--symbols needs complex samples, and it holds real ones");
    }
    if (source.is_complex() && settings.method == method::DCA) {
        throw capture::settings_error(source.name,
                                      "--method dca needs real samples, and it holds complex ones");
    }
    if (!source.is_complex() && (settings.taps > 1 || !settings.remove_dc)) {
        throw capture::settings_error(
            source.name, "--taps and --keep-dc need complex samples, and it holds real ones");
    }
    validate(settings);
    return settings;
}

//! The separator has to spend an antenna on every signal in its band.
void suggest_scan(const input& from)
{
    if (from.options().bandwidth || !from.source().is_complex() || !from.source().sample_rate) {
        return;
    }
    // Channels that overlap are one collision, which selecting a part of would only cut up.
    std::size_t count = 0;
    double edge = -1;
    for (const survey::band& channel : survey::occupied_channels(from.excerpt())) {
        count += channel.low >= edge ? 1 : 0;
        edge = std::max(edge, channel.high);
    }
    if (count > 1) {
        say(fmt::format("It holds {} occupied channels, which are separated here as one. gr_bca "
                        "scan takes each by itself, and --offset and --bandwidth select one.",
                        count));
    }
}

bool has_transmitter(const separation& result)
{
    return std::any_of(result.sources.begin(), result.sources.end(),
                       [](const auto& source) { return source.altogether().locked_samples > 0; });
}

//! Says why, if nothing was locked or some source was unlocked most of the time.
void say_obstacle(const separation& result, const input& from, const separator_settings& settings)
{
    const bool any_locked = has_transmitter(result);
    bool any_troubled = false;
    for (const capture::source_history& source : result.sources) {
        const capture::transmission all = source.altogether();
        // Taps that are too few leave a source locked, but too poor even for QPSK.
        constexpr double poor_sinr_db = 10;
        any_troubled |= 2 * all.locked_samples < all.samples ||
                        (settings.taps > 0 && all.sinr_db() < poor_sinr_db);
    }
    if (any_locked && !any_troubled) {
        return;
    }
    const survey::trial trial = from.try_separator(settings);
    if (any_locked && trial.obstacle != obstacle::ECHOES &&
        trial.obstacle != obstacle::TOO_MANY_TRANSMITTERS) {
        return;
    }
    say();
    say(fmt::format("{}: {}.",
                    any_locked ? "Not everything was separated" : "No transmitter was found",
                    explain(trial.obstacle, from, settings)));
    if (from.source().format == capture::headerless) {
        say("A wrong --format or --channels looks the same, and no header confirms them.");
    }
}

void conclude(const separation& result,
              const input& from,
              const separator_settings& settings,
              const capture::path& folder)
{
    if (!result.sources.empty()) {
        say(fmt::format("Wrote {} of {} samples{} to {}",
                        counted(result.sources.size(), "recording"), result.length,
                        result.sample_rate ? " at " + with_prefix(*result.sample_rate, "S/s", 6)
                                           : "",
                        folder.string()));
    }
    say_transmissions(result);
    if (result.symbols) {
        say_symbols(*result.symbols, result.sample_rate);
    }
    if (!interrupted()) {
        say_obstacle(result, from, settings);
    }
}

exit_status
write_folder(const input& from, const separator_settings& settings, const separate_options& options)
{
    auto names = capture::output_names::of_transmitters(options.output);
    names.by_first_use = !options.sources;
    const separation result = run_flowgraph(from, settings, names, options);
    say_notes(from);
    conclude(result, from, settings, options.output);
    throw_if_interrupted();
    // The receiver may have resolved what the separator could not.
    const bool has_symbols =
        result.symbols && std::any_of(result.symbols->begin(), result.symbols->end(),
                                      [](auto& one) { return one.main_run.locked_share > 0; });
    return has_transmitter(result) || has_symbols ? DONE : NOTHING_FOUND;
}

exit_status write_pipe(const input& from,
                       const separator_settings& settings,
                       const separate_options& options,
                       std::FILE* pipe)
{
    const bool found = run_into_pipe(from, settings, options, pipe);
    say_notes(from);
    throw_if_interrupted();
    if (!found) {
        say(fmt::format("No transmitter was found as source{}; --output DIR lists them all.",
                        *options.port));
    }
    return found ? DONE : NOTHING_FOUND;
}

} // namespace

exit_status separate(const separate_options& options)
{
    std::FILE* const pipe = options.port ? claim_standard_output() : nullptr;
    capture::recording source =
        capture::open_recording(options.input.names, options.input.settings);
    if (!options.symbols) {
        require_array(source);
    }
    if (!pipe) {
        check_output(options.output, options.force, source);
    }
    const input from(std::move(source), options.input);
    const separator_settings settings = choose_settings(options, from);

    introduce(from);
    suggest_scan(from);
    return pipe ? write_pipe(from, settings, options, pipe) : write_folder(from, settings, options);
}

} // namespace gr::bca::cli
