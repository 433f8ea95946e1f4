// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/symbol_clock.h"

#include "estimation/significance.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

constexpr std::size_t most_lines = 3;
// 1.25 samples a symbol.
constexpr double highest_rate = 0.8;
// Were noise removed altogether, its few highest bins would beat with each other like lines.
constexpr float least_weight = 0.1F;
// Bins to each side of a line that give its background.
constexpr Index background_reach = 48;

} // namespace

clock_search::clock_search(const waveform_view& z) : d_length(z.size())
{
    d_centre = std::arg(inner(z.tail(d_length - 1), z.head(d_length - 1)));
    waveform tapered = rotated(z, 1 / std::sqrt(energy(z) + 1e-30), -d_centre);
    weigh(tapered, tukey_window(d_length, 0.1));
    const Index size = transform_size(d_length);
    d_spectrum = fourier(tapered, size);

    // The clock shows where the band's two edges are copies of each other. Lift them, but not the
    // noise beyond.
    const Eigen::ArrayXf power = d_spectrum.abs2();
    const Eigen::ArrayXf coarse = moving_mean(power, size / 128 + 2);
    const Eigen::ArrayXf signal = (coarse - quantile(coarse, 0.05)).max(0);
    d_bandwidth = std::pow(signal.mean(), 2) / (signal.square().mean() + 1e-30);
    const Index reach = static_cast<Index>(d_bandwidth * static_cast<double>(size) / 24) + 4;
    const Eigen::ArrayXf level = moving_mean(power, reach);
    // From the lowest that noise alone reaches to about its highest.
    const double scatter =
        std::sqrt(static_cast<double>(size) / static_cast<double>((2 * reach + 1) * d_length));
    const auto noise = static_cast<float>(quantile(level, 0.03) * std::exp(3 * scatter));
    const float top = quantile(level, 1 - d_bandwidth / 2);
    // Side lobes count as noise, since their line cancels the main lobe's. They are 13 dB down or
    // more, and the main lobe of any pulse ends within 3/4 of the bandwidth.
    const auto lobe = static_cast<Index>(0.75 * d_bandwidth * static_cast<double>(size));
    Eigen::ArrayXf floor = Eigen::ArrayXf::Constant(size, noise);
    if (2 * lobe < size) {
        floor.segment(lobe, size - 2 * lobe) += 0.1F * top;
    }
    weigh(d_spectrum,
          ((1 - floor / (level + 1e-30F)).max(least_weight) * (level + 0.1F * top + 1e-30F).rsqrt())
              .eval());

    waveform wider = waveform::Zero(2 * size);
    wider.head(size / 2) = d_spectrum.head(size / 2);
    wider.tail(size / 2) = d_spectrum.tail(size / 2);
    d_signal = inverse_fourier(wider).head(2 * d_length);
}

//! Frequencies are in cycles for each sample of z.
std::vector<spectral_line>
clock_search::find_lines(const waveform& square, double lowest, double highest) const
{
    const Index size = 2 * d_spectrum.size();
    const auto bins_a_cycle = static_cast<double>(d_spectrum.size());
    const Eigen::ArrayXf power = fourier(square, size).abs2();
    // Clipping keeps a line out of its own background.
    const Eigen::ArrayXf background =
        moving_mean(power.min(3 * moving_mean(power, background_reach)), background_reach) +
        1e-7F * power.maxCoeff();
    const double threshold = std::log((highest - lowest) * bins_a_cycle / costly_alarm);
    std::vector<std::pair<float, Index>> peaks;
    for (auto bin = static_cast<Index>(lowest * bins_a_cycle);
         bin < static_cast<Index>(highest * bins_a_cycle); ++bin) {
        const Index at = (bin + size) % size;
        if (power(at) > threshold * background(at) && power(at) > power((at + 1) % size) &&
            power(at) >= power((at + size - 1) % size)) {
            peaks.emplace_back(power(at), bin);
        }
    }
    std::sort(peaks.rbegin(), peaks.rend());
    std::vector<spectral_line> lines;
    for (const auto& [height, bin] : peaks) {
        const double frequency = static_cast<double>(bin) / bins_a_cycle;
        const auto is_near = [&](const spectral_line& line) {
            return std::abs(line.frequency - frequency) * static_cast<double>(d_length) < 8;
        };
        if (lines.size() < most_lines && std::none_of(lines.begin(), lines.end(), is_near)) {
            lines.push_back(refine_line(square, M_PI * frequency));
            lines.back().frequency /= M_PI;
        }
    }
    return lines;
}

//! In radians a sample, from d_centre. Echoes and other signals tilt the spectrum but hardly this.
double clock_search::centre_between_band_edges(double rate) const
{
    const Index size = d_spectrum.size();
    const Index apart = std::lround(rate * static_cast<double>(size));
    const Index reach = std::min(apart / 2, (size - apart) / 2 - 1);
    if (reach < 1) {
        return 0;
    }
    waveform products(2 * reach + 1);
    for (Index k = -reach; k <= reach; ++k) {
        const Index lower = k - apart / 2;
        products(k + reach) = d_spectrum((lower + apart + size) % size) *
                              std::conj(d_spectrum((lower + size) % size));
    }
    const Eigen::ArrayXf weights = (products * std::conj(products.sum())).real();
    const Eigen::ArrayXf bins = Eigen::ArrayXf::LinSpaced(
        weights.size(), static_cast<float>(-reach), static_cast<float>(reach));
    const double centre =
        (weights * bins).sum() / (weights.sum() + 1e-30F) + static_cast<double>(apart % 2) / 2;
    return two_pi * std::clamp(centre / static_cast<double>(size), -rate / 4, rate / 4);
}

std::vector<symbol_clock> clock_search::clocks() const
{
    const double lowest =
        std::max(fewest_clock_symbols / static_cast<double>(d_length), d_bandwidth / 4);
    waveform square = d_signal.abs2().cast<sample>();
    // Without its mean, which follows the taper.
    square -= (tukey_window(square.size(), 0.1).square() * (square.real().mean() / 0.875F))
                  .cast<sample>();
    std::vector<symbol_clock> found;
    if (lowest < highest_rate) {
        for (const spectral_line& line : find_lines(square, lowest, highest_rate)) {
            found.push_back(
                { line.frequency, d_centre + centre_between_band_edges(line.frequency) });
        }
    }
    return found;
}

std::optional<improper_clock> clock_search::clock_of_square() const
{
    const std::vector<spectral_line> lines =
        find_lines(d_signal.square(), -highest_rate, highest_rate);
    if (lines.size() < 2) {
        return std::nullopt;
    }
    // Staggered rails give two equal lines, a rate to each side of twice the carrier. One rail
    // gives a line there, and those to its sides have at most a third of its amplitude.
    const bool staggered = std::abs(lines[1].amplitude) > 0.4 * std::abs(lines[0].amplitude);
    const double centre =
        staggered ? (lines[0].frequency + lines[1].frequency) / 2 : lines[0].frequency;
    const double rate = std::abs(lines[1].frequency - centre);
    if (rate * static_cast<double>(d_length) < fewest_clock_symbols || rate > highest_rate) {
        return std::nullopt;
    }
    return improper_clock{ { rate, d_centre + M_PI * centre }, staggered };
}

} // namespace gr::bca
