// SPDX-License-Identifier: GPL-3.0-or-later
#include "text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>

namespace gr::bca::cli {
namespace {

//! Names come from files, and must not steer the terminal.
std::string printable(std::string text)
{
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return std::iscntrl(byte) != 0; }, '?');
    return text;
}

} // namespace

// Not fmt::print, which throws: a stream that fails must not stop the work. main() tells of it.
void say(const std::string& line) { std::puts(printable(line).c_str()); }

void complain(const std::string& message)
{
    std::fflush(stdout);
    std::fprintf(stderr, "gr_bca: %s\n", printable(message).c_str());
}

void say_table(const std::vector<std::vector<std::string>>& rows, std::size_t left)
{
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t k = 0; k < row.size(); ++k) {
            widths[k] = std::max(widths[k], row[k].size());
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t k = 0; k < row.size(); ++k) {
            const std::string padding(widths[k] - row[k].size(), ' ');
            line += (k < left ? row[k] + padding : padding + row[k]) + "   ";
        }
        say(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

std::string with_prefix(double value, const char* unit, int digits)
{
    constexpr std::array<const char*, 4> prefixes{ "", "k", "M", "G" };
    std::size_t step = 0;
    for (; step + 1 < prefixes.size() && std::abs(value) >= 1000; ++step) {
        value /= 1000;
    }
    // Adding zero takes the sign off a negative zero.
    return fmt::format("{:.{}g} {}{}", value + 0.0, digits, prefixes[step], unit);
}

std::string counted(std::uint64_t count, const std::string& noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share)
{
    constexpr double last_digit = 1e-3;
    const bool whole = share == 0 || share == 1;
    return whole ? fmt::format("{:.0f} %", 100 * share)
                 : fmt::format("{:.1f} %", 100 * std::clamp(share, last_digit, 1 - last_digit));
}

} // namespace gr::bca::cli
