// SPDX-License-Identifier: GPL-3.0-or-later
#include "summary.h"

#include "survey/antenna_faults.h"
#include "text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace gr::bca::cli {
namespace {

//! A port with more transmissions gets one row for all; its annotations list each.
constexpr std::size_t most_rows = 6;

std::string time_span(const capture::transmission& heard, const separation& result)
{
    if (!result.sample_rate) {
        return fmt::format("samples {} to {}", heard.start, heard.end);
    }
    const auto seconds = [&](std::uint64_t sample) {
        return static_cast<double>(sample) / *result.sample_rate;
    };
    // Milliseconds, or finer where that would leave the whole run fewer than three digits.
    const int decimals =
        std::max(3, 2 - static_cast<int>(std::floor(std::log10(seconds(result.length)))));
    return fmt::format("{:.{}f} to {:.{}f} s", seconds(heard.start), decimals, seconds(heard.end),
                       decimals);
}

std::vector<std::string>
row(const std::string& name, const capture::transmission& heard, const std::string& when)
{
    return { name, when, fmt::format("{:.1f} dB", heard.sinr_db()), percent(heard.locked_share()) };
}

} // namespace

void introduce(const input& from)
{
    const capture::recording& source = from.source();
    say(fmt::format("{}: {}, {} channels of {}{}", source.name, source.format, source.channels(),
                    source.tracks.front().type.name(),
                    source.sample_rate ? " at " + with_prefix(*source.sample_rate, "S/s") : ""));
    const std::vector<int>& offsets = from.offsets();
    if (offsets != std::vector<int>(offsets.size())) {
        say(fmt::format("Aligned the channels, removing offsets of {} samples.",
                        fmt::join(offsets, ", ")));
    }
    const auto faults = survey::find_antenna_faults(from.excerpt());
    for (int k = 0; k < static_cast<int>(faults.size()); ++k) {
        if (faults[k].kind != survey::antenna_fault::NONE) {
            complain("note: " + survey::describe(faults[k], k));
        }
    }
}

void say_transmissions(const separation& result)
{
    std::vector<std::vector<std::string>> rows{ { "transmitter", "on the air", "SINR", "locked" } };
    for (const capture::source_history& source : result.sources) {
        const auto& [name, history] = source;
        if (history.size() > most_rows) {
            const capture::transmission all = source.altogether();
            rows.push_back(row(
                name, all, fmt::format("{} times, {}", history.size(), time_span(all, result))));
            continue;
        }
        for (const capture::transmission& heard : history) {
            rows.push_back(row(name, heard, time_span(heard, result)));
        }
    }
    if (rows.size() > 1) {
        say();
        say_table(rows, 2);
    }
}

void say_notes(const input& from)
{
    for (const std::string& note : from.reader()->notes()) {
        complain("note: " + note);
    }
}

std::string explain(obstacle cause, const input& from, const separator_settings& settings)
{
    switch (cause) {
    case obstacle::NO_SIGNAL:
        return from.options().bandwidth ? "no signal stands out from the noise in this channel; "
                                          "check --offset and --bandwidth"
                                        : "no signal stands out from the noise; check the "
                                          "frequency, the gain and the antennas";
    case obstacle::TOO_MANY_TRANSMITTERS:
        return "there seem to be more transmitters than the antennas can tell apart; "
               "select a narrower channel with --offset and --bandwidth, or add antennas";
    case obstacle::ECHOES:
        return std::string("echoes or late channels spoil the separation; ") +
               (settings.taps > 0 ? "leave out --taps"
                                  : "raise --max-offset if a channel is late, or select a narrower "
                                    "channel with --offset and --bandwidth");
    case obstacle::NONE:
        break;
    }
    return "there is a signal, but it is too weak or too brief to lock to";
}

} // namespace gr::bca::cli
