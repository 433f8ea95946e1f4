// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/channel_filter.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace gr::bca::frontend {
namespace {

//! Of the stop edge over the pass edge, and so of the lowest output rate over the bandwidth.
constexpr double edge_ratio = 1.25;
//! How much wider than asked the passband may be, to keep the noise flat over the inner 80 % of
//! the output band, where the separator reads it. Any wider would let the neighbours in.
constexpr double most_widening = 1.1;
//! The range of a 12-bit receiver.
constexpr double attenuation_db = 70;
//! Keeps a ratio that is whole on paper from being rounded down.
constexpr double rounding_slack = 1e-9;

void validate(double sample_rate, double bandwidth)
{
    if (!std::isfinite(sample_rate) || sample_rate <= 0)
        throw std::invalid_argument("sample_rate must be above 0");
    const double narrowest = sample_rate / (edge_ratio * max_decimation);
    if (bandwidth >= narrowest && bandwidth <= sample_rate)
        return;
    std::ostringstream message;
    message << "bandwidth must be from " << narrowest << " Hz to the sample rate, " << sample_rate
            << " Hz, not " << bandwidth;
    throw std::invalid_argument(message.str());
}

//! A windowed sinc, sized by Kaiser's formulas. GNU Radio's firdes::low_pass_2 takes a quarter
//! fewer taps, and so misses the attenuation at the stop edge by tens of dB.
std::vector<float> kaiser_low_pass(double pass_edge, double stop_edge)
{
    const double cutoff = (pass_edge + stop_edge) / 2;
    if (cutoff >= 0.5)
        return { 1 };
    const double beta = 0.1102 * (attenuation_db - 8.7);
    const double order = (attenuation_db - 7.95) / (2.285 * 2 * M_PI * (stop_edge - pass_edge));
    const int half = static_cast<int>(std::ceil(order / 2));
    const double scale = 2 * cutoff / std::cyl_bessel_i(0, beta);

    std::vector<float> taps(2 * half + 1);
    for (int k = 0; k <= half; ++k) {
        const double place = static_cast<double>(k) / half;
        const double window = std::cyl_bessel_i(0, beta * std::sqrt(1 - place * place));
        const double angle = 2 * M_PI * cutoff * k;
        const double sinc = k == 0 ? 1 : std::sin(angle) / angle;
        taps[half - k] = taps[half + k] = static_cast<float>(scale * window * sinc);
    }
    return taps;
}

} // namespace

channel_filter design_channel_filter(double sample_rate, double bandwidth)
{
    validate(sample_rate, bandwidth);
    const double half_width = bandwidth / sample_rate / 2;
    channel_filter filter;
    filter.decimation =
        std::max(1, static_cast<int>(0.5 / (edge_ratio * half_width) + rounding_slack));
    const double inner_edge = 0.5 / (edge_ratio * filter.decimation);
    filter.pass_edge = std::clamp(inner_edge, half_width, most_widening * half_width);
    filter.stop_edge = edge_ratio * filter.pass_edge;
    filter.taps = kaiser_low_pass(filter.pass_edge, filter.stop_edge);
    return filter;
}

} // namespace gr::bca::frontend
