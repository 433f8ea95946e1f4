// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gr::bca::capture {

//! Time since 1970, split as in an rx_time tag: one double would not resolve a sample.
struct timestamp {
    std::uint64_t seconds = 0;
    double fraction = 0;

    //! A radio without a time reference counts from its own start, which is no date.
    bool is_date() const;
};

//! Stays within the years 1970 to 9999.
timestamp operator+(timestamp time, double seconds);
double operator-(timestamp later, timestamp earlier);

//! Nothing unless the fields make a UTC date from 1970 on.
std::optional<timestamp>
utc_time(int year, int month, int day, int hour, int minute, double second);

//! Reads RFC 3339, as in 2026-10-16T05:15:03.124Z.
std::optional<timestamp> parse_datetime(const std::string& text);

//! Writes RFC 3339, to the nanosecond where that is needed.
std::string format_datetime(timestamp time);

} // namespace gr::bca::capture
