// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/tag_values.h"

#include <cmath>

namespace gr::bca {

std::optional<double> finite_value(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value))
        return static_cast<double>(pmt::to_uint64(value));
    if ((pmt::is_real(value) || pmt::is_integer(value)) && std::isfinite(pmt::to_double(value)))
        return pmt::to_double(value);
    return std::nullopt;
}

std::optional<radio_time> time_value(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2)
        return std::nullopt;
    const auto seconds = finite_value(pmt::tuple_ref(value, 0));
    const auto fraction = finite_value(pmt::tuple_ref(value, 1));
    if (!seconds || !fraction)
        return std::nullopt;
    return radio_time{ *seconds, *fraction };
}

pmt::pmt_t later_time(const pmt::pmt_t& rx_time, double seconds)
{
    const auto time = time_value(rx_time);
    if (!time)
        return rx_time;
    // The whole seconds are unsigned, so a time before 0 keeps a negative fraction.
    const double carry = std::max(std::floor(time->fraction + seconds), -time->seconds);
    return pmt::make_tuple(pmt::from_uint64(static_cast<std::uint64_t>(time->seconds + carry)),
                           pmt::from_double(time->fraction + seconds - carry));
}

} // namespace gr::bca
