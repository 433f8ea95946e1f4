// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <optional>

namespace gr::bca {

//! The value of any kind of real number, if it is finite.
std::optional<double> finite_value(const pmt::pmt_t& value);

struct radio_time {
    double seconds;
    double fraction;
};

//! The two parts of an `rx_time` value, if it is one.
std::optional<radio_time> time_value(const pmt::pmt_t& value);

//! An `rx_time` value some seconds later. Anything but a time comes back as it is.
pmt::pmt_t later_time(const pmt::pmt_t& rx_time, double seconds);

} // namespace gr::bca
