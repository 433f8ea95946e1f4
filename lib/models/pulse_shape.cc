// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/pulse_shape.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Rounding a pulse's time to this many steps a symbol leaves an error of -60 dB.
constexpr double timing_steps = 512;
// So does drawing straight lines between this many points a symbol.
constexpr int outline_steps = 32;
constexpr int shortest_span = 4;
constexpr int longest_span = 24;

double root_raised_cosine(double time, double rolloff)
{
    const double t = time + 1e-6; // beside the removable singularities
    const double edge = 4 * rolloff * t;
    return (std::sin(M_PI * t * (1 - rolloff)) + edge * std::cos(M_PI * t * (1 + rolloff))) /
           (M_PI * t * (1 - edge * edge));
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
      d_phases(static_cast<int>(std::ceil(timing_steps / period)))
{
    constexpr int granule = kernels::polyphase_pulse::granule;
    d_taps = (2 * d_reach + 1 + granule) / granule * granule;
    d_padding = d_taps - d_reach + static_cast<int>(2 * period) + 2;

    std::vector<float> outline(
        static_cast<std::size_t>((d_taps - d_reach) / period * outline_steps) + 2);
    for (std::size_t k = 0; k < outline.size() && rolloff != rectangular; ++k) {
        outline[k] =
            static_cast<float>(root_raised_cosine(static_cast<double>(k) / outline_steps, rolloff));
    }
    const double steps_a_sample = outline_steps / period;
    const auto height = [&](double samples) {
        if (rolloff == rectangular) { // a sample holds the mean over its own duration
            return static_cast<float>(std::clamp((period + 1) / 2 - samples, 0.0, 1.0));
        }
        const auto step = static_cast<std::size_t>(samples * steps_a_sample);
        const auto share = static_cast<float>(samples * steps_a_sample - static_cast<double>(step));
        return outline[step] + share * (outline[step + 1] - outline[step]);
    };
    d_table.resize(2 * static_cast<std::size_t>(d_taps) * (d_phases + 1));
    float* entry = d_table.data();
    for (int phase = 0; phase <= d_phases; ++phase) {
        const double peak = d_reach + static_cast<double>(phase) / d_phases;
        for (int tap = 0; tap < d_taps; ++tap, entry += 2) {
            entry[0] = entry[1] = height(std::abs(tap - peak));
        }
    }
}

kernels::symbol_times pulse_shape::starts(kernels::symbol_times peaks) const
{
    peaks.first += d_padding - d_reach;
    return peaks;
}

waveform pulse_shape::match(const waveform_view& z, kernels::symbol_times peaks) const
{
    waveform symbols(peaks.count);
    kernels::matched_filter(padded(z, d_padding).data(), table(), starts(peaks), symbols.data());
    symbols *= static_cast<float>(1 / peaks.period);
    return symbols;
}

waveform
pulse_shape::modulate(const waveform_view& symbols, kernels::symbol_times peaks, Index length) const
{
    waveform z = waveform::Zero(length + 2 * Index{ d_padding });
    kernels::modulate(symbols.data(), table(), starts(peaks), z.data());
    return z.segment(d_padding, length);
}

} // namespace gr::bca
