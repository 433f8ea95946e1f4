// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/modem_state.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

oscillator
oscillator::corrected(double middle, double length, double phase_error, double rate_error) const
{
    // The rate shows within the stretch, and across the time since the last. Memory is limited to a
    // few stretches, so that a drift is followed.
    constexpr double memory = 4;
    const double within = length * length * length / 12;
    const double elapsed = middle - time;
    if (8 * std::abs(elapsed) < length) { // the same stretch again, which is no news
        const double known = std::max(weight, within);
        return { middle, at(middle) + phase_error, rate + rate_error * within / known, known };
    }
    const double across = weight > 0 ? elapsed * elapsed * length / 2 : 0;
    const double total = within + across + std::min(weight, memory * (within + across));
    const double change =
        (within * rate_error + (across > 0 ? across * phase_error / elapsed : 0)) / total;
    return { middle, at(middle) + phase_error, rate + change, total };
}

std::pair<kernels::symbol_times, std::int64_t> modem_state::peaks(std::int64_t start,
                                                                  Index length) const
{
    if (!pulse) {
        return { { 0, 1, length }, start };
    }
    const double now = clock.at(static_cast<double>(start));
    const double number = std::ceil(now);
    const double first = (number - now) / clock.rate;
    const auto count =
        static_cast<Index>(std::ceil((static_cast<double>(length) - first) * clock.rate));
    return { { first, 1 / clock.rate, std::max<Index>(count, 0) },
             static_cast<std::int64_t>(number) };
}

waveform modem_state::baseband(const waveform_view& z, std::int64_t start, double gain) const
{
    return rotated(z, gain * std::polar(1.0, -carrier.at(static_cast<double>(start))),
                   -carrier.rate);
}

} // namespace gr::bca
