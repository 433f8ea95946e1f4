// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/timestamp.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

namespace gr::bca::capture {
namespace {

constexpr std::uint64_t longest_uptime = 365ULL * 24 * 3600;
constexpr double last_second_of_9999 = 253402300799;
constexpr int tm_first_year = 1900;

//! Seconds east of UTC. SigMF asks for Z, but recorders also write an offset or nothing.
std::optional<long> parse_zone(const char* text)
{
    std::tm zone{};
    const char* rest = *text == '\0' || *text == 'z' ? "" : strptime(text, "%z", &zone);
    return rest != nullptr && *rest == '\0' ? std::optional(zone.tm_gmtoff) : std::nullopt;
}

} // namespace

bool timestamp::is_date() const { return seconds > longest_uptime; }

timestamp operator+(timestamp time, double seconds)
{
    const double fraction = time.fraction + seconds;
    if (!std::isfinite(fraction)) {
        return {};
    }
    const double carry = std::floor(fraction);
    const double whole = static_cast<double>(time.seconds) + carry;
    return { static_cast<std::uint64_t>(std::clamp(whole, 0.0, last_second_of_9999)),
             fraction - carry };
}

double operator-(timestamp later, timestamp earlier)
{
    return static_cast<double>(later.seconds) - static_cast<double>(earlier.seconds) +
           (later.fraction - earlier.fraction);
}

std::optional<timestamp> utc_time(int year, int month, int day, int hour, int minute, double second)
{
    std::tm fields{};
    fields.tm_year = year - tm_first_year;
    fields.tm_mon = month - 1;
    fields.tm_mday = day;
    fields.tm_hour = hour;
    fields.tm_min = minute;
    const std::time_t seconds = timegm(&fields);
    // timegm() turns 30 February into a day of March.
    if (seconds < 0 || fields.tm_mon != month - 1 || fields.tm_mday != day) {
        return std::nullopt;
    }
    return timestamp{ static_cast<std::uint64_t>(seconds), 0 } + second;
}

std::optional<timestamp> parse_datetime(const std::string& text)
{
    std::tm fields{};
    const char* rest = strptime(text.c_str(), "%Y-%m-%d", &fields);
    if (rest == nullptr || (*rest != 'T' && *rest != 't' && *rest != ' ')) {
        return std::nullopt;
    }
    rest = strptime(rest + 1, "%H:%M:%S", &fields);
    if (rest == nullptr) {
        return std::nullopt;
    }
    double fraction = 0;
    if (*rest == '.') {
        rest = std::from_chars(rest, text.data() + text.size(), fraction, std::chars_format::fixed)
                   .ptr;
    }
    const auto zone = parse_zone(rest);
    if (!zone) {
        return std::nullopt;
    }
    const auto local =
        utc_time(fields.tm_year + tm_first_year, fields.tm_mon + 1, fields.tm_mday, fields.tm_hour,
                 fields.tm_min, static_cast<double>(fields.tm_sec - *zone));
    return local ? std::optional(*local + fraction) : std::nullopt;
}

std::string format_datetime(timestamp time)
{
    constexpr double nanosecond = 1e-9;
    const timestamp rounded = time + nanosecond / 2;
    const auto seconds = static_cast<std::time_t>(rounded.seconds);
    std::tm fields{};
    gmtime_r(&seconds, &fields);
    std::array<char, sizeof "2026-10-16T05:15:03"> whole{};
    std::strftime(whole.data(), whole.size(), "%Y-%m-%dT%H:%M:%S", &fields);

    std::string digits = fmt::format("{:09}", static_cast<long>(rounded.fraction / nanosecond));
    while (digits.size() > 3 && digits.substr(digits.size() - 3) == "000") {
        digits.resize(digits.size() - 3);
    }
    return fmt::format("{}.{}Z", whole.data(), digits);
}

} // namespace gr::bca::capture
