// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/offsets.h"
#include "summary.h"
#include "survey/antenna_faults.h"
#include "survey/bands.h"
#include "survey/directions.h"
#include "text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace gr::bca::cli {
namespace {

using table = std::vector<std::vector<std::string>>;

//! 20 dB: more than antennas of one array differ by fading, over many transmitters.
constexpr double weak_ratio = 100;

std::string decibels(double power)
{
    return power > 0 ? fmt::format("{:.1f}", 10 * std::log10(power)) : "-";
}

void add_history(table& facts, const capture::recording& source)
{
    std::uint64_t gaps = 0, lost = 0, retunes = 0,
                  calibrations = source.segments.front().calibration ? 1 : 0;
    for (std::size_t k = 1; k < source.segments.size(); ++k) {
        const capture::segment& run = source.segments[k];
        const capture::segment& before = source.segments[k - 1];
        gaps += run.lost > 0 ? 1 : 0;
        lost += run.lost;
        retunes += before.frequency && run.frequency != before.frequency ? 1 : 0;
        calibrations += run.calibration && !before.calibration ? 1 : 0;
    }
    if (gaps > 0) {
        facts.push_back(
            { "gaps", fmt::format("{}, with {} missing", gaps, counted(lost, "sample")) });
    }
    if (retunes > 0) {
        facts.push_back(
            { "retunes", fmt::format("{}; only what precedes the first is measured", retunes) });
    }
    if (calibrations > 0) {
        facts.push_back({ "calibrations", std::to_string(calibrations) });
    }
}

void say_metadata(const input& from)
{
    const capture::recording& source = from.source();
    const capture::segment& first = source.segments.front();
    const std::uint64_t length = source.length();
    std::string length_text =
        length == capture::unknown_length ? "unknown" : counted(length, "sample");
    if (length != capture::unknown_length && source.sample_rate) {
        length_text += fmt::format(", {:.6g} s", static_cast<double>(length) / *source.sample_rate);
    }
    table facts{
        { "capture", source.name },
        { "format", source.format + ", " + source.tracks.front().type.name() },
        { "channels", std::to_string(source.channels()) },
        { "length", length_text },
        { "sample rate", source.sample_rate ? with_prefix(*source.sample_rate, "S/s") : "unknown" },
        { "frequency", first.frequency ? with_prefix(*first.frequency, "Hz", 12) : "unknown" },
        { "start",
          first.time && first.time->is_date() ? capture::format_datetime(*first.time) : "unknown" },
    };
    add_history(facts, source);
    facts.push_back({ "measured on", counted(from.excerpt().front().size(), "sample") });
    say_table(facts, 2);
}

std::string faults(const survey::antenna_fault& fault,
                   const survey::levels& level,
                   double strongest,
                   bool isolated)
{
    std::vector<std::string> found;
    if (level.power == 0) {
        found.emplace_back("dead");
    } else if (fault.kind == survey::antenna_fault::COPY) {
        found.push_back(fmt::format("copy of channel {}", fault.original));
    } else if (fault.kind == survey::antenna_fault::ONE_RAIL) {
        found.emplace_back("I or Q lost");
    } else if (fault.kind == survey::antenna_fault::SWAPPED) {
        found.emplace_back("I and Q swapped");
    } else if (isolated) {
        found.emplace_back("dead: noise only");
    } else if (level.power * weak_ratio < strongest) {
        found.emplace_back("weak");
    }
    if (level.bad_share > 0) {
        found.push_back(percent(level.bad_share) + " not finite");
    }
    return fmt::format("{}", fmt::join(found, ", "));
}

void say_channels(const input& from, const survey::directions& whole_band)
{
    std::vector<survey::levels> levels;
    double strongest = 0;
    for (const auto& channel : from.excerpt()) {
        strongest = std::max(strongest, levels.emplace_back(survey::measure_levels(channel)).power);
    }
    const auto broken = survey::find_antenna_faults(from.excerpt());
    table rows{ { "channel", "level dBFS", "DC dBFS", "clipping", "offset" } };
    for (std::size_t k = 0; k < levels.size(); ++k) {
        const survey::levels& level = levels[k];
        rows.push_back({ std::to_string(k), decibels(level.power), decibels(level.dc_power),
                         percent(level.clipped_share), std::to_string(from.offsets()[k]),
                         faults(broken[k], level, strongest, whole_band.isolated[k]) });
    }
    say_table(rows);
}

void say_bands(const capture::recording& source, const survey::stretch& centred)
{
    const auto frequency = [&](double cycles) {
        constexpr int digits = 4; // the spectrum has a thousand bins
        return source.sample_rate ? with_prefix(cycles * *source.sample_rate, "Hz", digits)
                                  : fmt::format("{:.3f} of the rate", cycles);
    };
    table rows{ { "occupied band", "offset", "bandwidth", "over the floor" } };
    for (survey::band found : survey::occupied_channels(centred)) {
        found.low =
            source.is_complex() ? found.low : std::max(found.low, 0.0); // the rest mirrors it
        if (found.low < found.high) {
            rows.push_back({ std::to_string(rows.size()), frequency((found.low + found.high) / 2),
                             frequency(found.high - found.low),
                             fmt::format("{:.1f} dB", found.over_floor_db) });
        }
    }
    if (rows.size() == 1) {
        say("No occupied band stands out: the signals fill the whole band, or there are none.");
    } else {
        say_table(rows);
    }
}

std::string transmitter_count(const input& from)
{
    const survey::trial trial = from.try_separator(from.fitted({}));
    std::string count = fmt::format("likely {}", trial.usual_sources);
    if (trial.obstacle == obstacle::TOO_MANY_TRANSMITTERS) {
        count += " or more";
    } else if (trial.most_sources > trial.usual_sources) {
        count += fmt::format(", at times {}", trial.most_sources);
    }
    return trial.obstacle == obstacle::NONE ? count
                                            : count + ": " + explain(trial.obstacle, from, {});
}

void say_array(const input& from, const survey::stretch& selected, const survey::directions& found)
{
    table facts;
    if (const auto& bandwidth = from.options().bandwidth) {
        facts.push_back({ "selected", with_prefix(*bandwidth, "Hz") + " at " +
                                          with_prefix(from.options().offset, "Hz") });
    }
    if (selected.size() > 1) {
        std::vector<std::string> eigenvalues(found.eigenvalues.size());
        std::transform(found.eigenvalues.begin(), found.eigenvalues.end(), eigenvalues.begin(),
                       decibels);
        facts.push_back({ "eigenvalues", fmt::format("{} dBFS", fmt::join(eigenvalues, " ")) });
        facts.push_back({ "delay spread", counted(frontend::find_delay_spread(
                                                      selected, std::vector<int>(selected.size())),
                                                  "sample") });
        facts.push_back({ "transmitters", transmitter_count(from) });
    } else {
        facts.push_back({ "transmitters", "cannot be counted with one channel" });
    }
    if (found.bursty && from.source().is_complex()) {
        facts.push_back({ "traffic", "looks bursty" });
    }
    say_table(facts, 2);
}

} // namespace

exit_status info(const input_options& options)
{
    const input from(capture::open_recording(options.names, options.settings), options);
    const survey::stretch whole_band = survey::centred(from.excerpt());
    const survey::directions found = survey::find_directions(whole_band);
    const survey::stretch selected = survey::centred(from.selected());

    say_metadata(from);
    say();
    say_channels(from, found);
    say();
    say_bands(from.source(), whole_band);
    say();
    say_array(from, selected, options.bandwidth ? survey::find_directions(selected) : found);
    say_notes(from);
    return DONE;
}

} // namespace gr::bca::cli
