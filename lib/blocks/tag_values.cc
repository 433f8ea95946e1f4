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

pmt::pmt_t later_time(const pmt::pmt_t& rx_time, double seconds)
{
    if (!pmt::is_tuple(rx_time) || pmt::length(rx_time) != 2)
        return rx_time;
    const auto whole = finite_value(pmt::tuple_ref(rx_time, 0));
    const auto fraction = finite_value(pmt::tuple_ref(rx_time, 1));
    if (!whole || !fraction)
        return rx_time;
    // The whole seconds are unsigned, so a time before 0 keeps a negative fraction.
    const double carry = std::max(std::floor(*fraction + seconds), -*whole);
    return pmt::make_tuple(pmt::from_uint64(static_cast<std::uint64_t>(*whole + carry)),
                           pmt::from_double(*fraction + seconds - carry));
}

} // namespace gr::bca
