// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/table.h"

#include "text.h"

#include <fmt/format.h>

namespace gr::bca::cli {
namespace {

//! What a terminal shows at once.
constexpr std::size_t most_rows = 40;

double start_of(const transmitter& one) { return one.heard.times.front().start; }
double end_of(const transmitter& one) { return one.heard.times.back().end; }

//! Never 360.0.
std::string bearing_text(const transmitter& one)
{
    return one.bearing ? fmt::format("{:.1f}", std::fmod(std::round(*one.bearing * 10), 3600) / 10)
                       : "";
}

} // namespace

std::string format_table(const std::vector<transmitter>& transmitters)
{
    std::string text = "source,start_s,end_s,frequency_hz,bandwidth_hz,sinr_db,modulation,"
                       "symbol_rate_hz,bearing_deg\n";
    for (std::size_t number = 0; number < transmitters.size(); ++number) {
        const transmitter& one = transmitters[number];
        text += fmt::format(
            "{},{:.6f},{:.6f},{:.1f},{:.1f},{:.1f},{},{},{}\n", number, start_of(one), end_of(one),
            one.heard.frequency, one.heard.bandwidth, one.sinr_db, one.modulation,
            one.symbol_rate ? fmt::format("{:.2f}", *one.symbol_rate) : "", bearing_text(one));
    }
    return text;
}

void say_transmitters(const std::vector<transmitter>& transmitters)
{
    std::vector<std::vector<std::string>> rows{ { "source", "modulation", "on the air", "frequency",
                                                  "bandwidth", "SINR", "symbol rate", "bearing" } };
    for (std::size_t number = 0; number < std::min(transmitters.size(), most_rows); ++number) {
        const transmitter& one = transmitters[number];
        const std::size_t times = one.heard.times.size();
        const double frequency = one.heard.frequency;
        rows.push_back(
            { std::to_string(number), one.modulation,
              fmt::format("{}{:.3f} to {:.3f} s", times > 1 ? fmt::format("{} times, ", times) : "",
                          start_of(one), end_of(one)),
              std::abs(frequency) < 1e6 ? fmt::format("{:.1f} kHz", frequency / 1e3)
                                        : fmt::format("{:.4f} MHz", frequency / 1e6),
              fmt::format("{:.1f} kHz", one.heard.bandwidth / 1e3),
              fmt::format("{:.1f} dB", one.sinr_db),
              one.symbol_rate ? with_prefix(*one.symbol_rate, "Bd", 5) : "", bearing_text(one) });
    }
    say_table(rows, 2);
    if (transmitters.size() > most_rows) {
        say(fmt::format("and {} more in {}", transmitters.size() - most_rows, capture::table_name));
    }
}

} // namespace gr::bca::cli
