// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/pulse_shaper.h"

#include <algorithm>

namespace gr::bca::sim {
namespace {

//! With linear interpolation between them, the table's error is some 80 dB down.
constexpr int phases = 128;
constexpr double gmsk_bandwidth_time = 0.4;
constexpr int gmsk_half_span = 3;
//! A root-raised cosine's tails fall as 1 / (4 pi rolloff t^2); this cuts them some 50 dB down.
constexpr double tail_reach = 5.5;

double root_raised_cosine(double t, double rolloff)
{
    // The formula is 0/0 at t = 0 and at 1 / (4 rolloff), but smooth there: step just aside.
    constexpr double aside = 1e-7;
    t = std::abs(t) + aside;
    const double edge = 4 * rolloff * t;
    return (std::sin(M_PI * t * (1 - rolloff)) + edge * std::cos(M_PI * t * (1 + rolloff))) /
           (M_PI * t * (1 - edge * edge));
}

double rectangle(double t) { return t >= -0.5 && t < 0.5 ? 1 : 0; }

double gaussian_filtered_rectangle(double t)
{
    const double steepness = M_PI * gmsk_bandwidth_time * std::sqrt(2 / M_LN2);
    return (std::erf(steepness * (t + 0.5)) - std::erf(steepness * (t - 0.5))) / 2;
}

} // namespace

pulse pulse_of(const transmitter& source)
{
    if (source.modulation == modulation::GMSK)
        return { gaussian_filtered_rectangle, gmsk_half_span };
    if (source.modulation == modulation::FSK)
        return { rectangle, 1 };
    if (source.modulation == modulation::OOK || source.rectangular)
        return { rectangle, 1, true };
    const double rolloff = source.rolloff;
    return { [rolloff](double t) { return root_raised_cosine(t, rolloff); },
             static_cast<int>(std::ceil(tail_reach / std::sqrt(rolloff))) };
}

pulse_shaper::pulse_shaper(const pulse& form, double samples_per_symbol, double clock_phase)
    : d_span(2 * form.half_span), d_stepped(form.stepped), d_recent(d_span),
      d_step(1 / samples_per_symbol),
      d_clock(clock_phase + d_span) // overdue by a whole span, so that it starts at full power
{
    for (int phase = 0; phase <= phases; ++phase)
        for (int k = 0; k < d_span; ++k)
            d_table.push_back(static_cast<float>(
                form.shape(static_cast<double>(phase) / phases + form.half_span - 1 - k)));
}

sample pulse_shaper::next(symbol_source& symbols)
{
    while (d_clock >= 1) {
        std::copy(d_recent.begin() + 1, d_recent.end(), d_recent.begin());
        d_recent.back() = symbols.next();
        d_clock -= 1;
    }
    const auto phase = static_cast<std::size_t>(d_clock * phases);
    const auto fraction = static_cast<float>(d_clock * phases - static_cast<double>(phase));
    const float* before = &d_table[phase * d_span];
    const float* after = d_stepped ? before : before + d_span;
    sample sum = 0;
    for (int k = 0; k < d_span; ++k)
        sum += d_recent[k] * (before[k] + fraction * (after[k] - before[k]));
    d_clock += d_step;
    return sum;
}

} // namespace gr::bca::sim
