// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/pulse_shape.h"

#include "estimation/work.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Straight lines between this many points a symbol leave an error of -70 dB.
constexpr int outline_steps = 64;
constexpr int shortest_span = 4;
constexpr int longest_span = 24;

//! From the peak on, at outline_steps points a symbol.
Eigen::ArrayXf root_raised_cosine(Index points, double rolloff)
{
    constexpr double aside = 1e-6; // of the removable singularities
    const double slow = M_PI * (1 - rolloff);
    const double fast = M_PI * (1 + rolloff);
    const complex slow_step = std::polar(1.0, slow / outline_steps);
    const complex fast_step = std::polar(1.0, fast / outline_steps);
    complex slow_phasor = std::polar(1.0, slow * aside);
    complex fast_phasor = std::polar(1.0, fast * aside);
    Eigen::ArrayXf outline(points);
    for (Index k = 0; k < points; ++k, slow_phasor *= slow_step, fast_phasor *= fast_step) {
        const double t = static_cast<double>(k) / outline_steps + aside;
        const double edge = 4 * rolloff * t;
        outline(k) = static_cast<float>((slow_phasor.imag() + edge * fast_phasor.real()) /
                                        (M_PI * t * (1 - edge * edge)));
    }
    return outline;
}

//! Rounding a pulse's time to n steps a symbol leaves 0.27 / n^2 of its energy. Edges leave more.
double timing_steps(double rolloff, double tail)
{
    return std::clamp(1 / std::sqrt(tail), rolloff == pulse_shape::rectangular ? 512.0 : 64.0,
                      1024.0);
}

} // namespace

int pulse_shape::span_for(double rolloff, double tail)
{
    if (rolloff == rectangular) {
        return 1;
    }
    // Far out, the pulse swings within 1 / (4 pi rolloff t^2).
    const double span = std::cbrt(1 / (48 * M_PI * M_PI * rolloff * rolloff * tail));
    return static_cast<int>(std::clamp<double>(std::ceil(span), shortest_span, longest_span));
}

pulse_shape::pulse_shape(double period, double rolloff, double tail)
    : d_rolloff(rolloff), d_span(span_for(rolloff, tail)),
      d_reach(static_cast<int>(std::ceil(d_span * period))),
      d_phases(static_cast<int>(std::ceil(timing_steps(rolloff, tail) / period))),
      d_timing_steps(timing_steps(rolloff, tail))
{
    constexpr int granule = kernels::polyphase_pulse::granule;
    d_taps = (2 * d_reach + 1 + granule) / granule * granule;
    d_padding = d_taps - d_reach + static_cast<int>(2 * period) + 2;

    const auto points = static_cast<Index>((d_taps - d_reach) / period * outline_steps) + 3;
    const Eigen::ArrayXf outline =
        rolloff == rectangular ? Eigen::ArrayXf() : root_raised_cosine(points, rolloff);
    // At each phase's distance from the peak.
    Eigen::ArrayXf heights((d_taps - d_reach) * Index{ d_phases } + 1);
    const double spacing = 1.0 / d_phases;
    for (Index k = 0; k < heights.size(); ++k) {
        const double samples = static_cast<double>(k) * spacing;
        if (rolloff == rectangular) { // a sample holds the mean over its own duration
            heights(k) = static_cast<float>(std::clamp((period + 1) / 2 - samples, 0.0, 1.0));
        } else {
            const double place = samples * (outline_steps / period);
            const auto step = static_cast<Index>(place);
            heights(k) = outline(step) + static_cast<float>(place - static_cast<double>(step)) *
                                             (outline(step + 1) - outline(step));
        }
    }
    count_work(2000 + Index{ d_taps } * d_phases);
    d_table.setZero(table().row_start(d_phases + 1));
    for (int phase = 0; phase <= d_phases; ++phase) {
        float* entry = d_table.data() + table().row_start(phase);
        for (int tap = 0; tap < d_taps; ++tap, entry += 2) {
            entry[0] = entry[1] = heights(std::abs((tap - d_reach) * d_phases - phase));
        }
    }
}

bool pulse_shape::suffices_for(double tail) const
{
    return span_for(d_rolloff, tail) <= d_span + 1 &&
           timing_steps(d_rolloff, tail) < 1.5 * d_timing_steps;
}

waveform pulse_shape::match(const waveform_view& z, kernels::symbol_times peaks) const
{
    count_work(peaks.count * d_taps / 8);
    waveform symbols(peaks.count);
    peaks.first += d_padding - d_reach;
    kernels::matched_filter(padded(z, d_padding).data(), table(), peaks, symbols.data());
    symbols *= static_cast<float>(1 / peaks.period);
    return symbols;
}

waveform
pulse_shape::modulate(const waveform_view& symbols, kernels::symbol_times peaks, Index length) const
{
    count_work(peaks.count * d_taps / 8);
    waveform z(length);
    peaks.first -= d_reach;
    kernels::modulate(symbols.data(), table(), peaks, z.data(), length);
    return z;
}

} // namespace gr::bca
