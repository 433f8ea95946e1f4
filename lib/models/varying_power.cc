// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/varying_power.h"

#include "estimation/joint_diagonalisation.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gr::bca {
namespace {

constexpr double fewest_samples = 32;
constexpr Index time_cell = 4;
constexpr Index frame = 64;
constexpr Index frames_a_cell = 4;
constexpr Index bins_a_cell = 2;

//! What a first-order predictor leaves, with white noise at its former power.
waveform innovations(const waveform_view& z)
{
    const Index pairs = z.size() - 1;
    const complex weight = inner(z.tail(pairs), z.head(pairs)) / (energy(z) + 1e-30);
    const waveform rest = (z.tail(pairs) - sample(weight) * z.head(pairs)) /
                          static_cast<float>(std::sqrt(1 + std::norm(weight)));
    return (z.tail(pairs) != sample() && z.head(pairs) != sample()).select(rest, sample());
}

bool is_peaky(const waveform_view& z)
{
    // The log of Gaussian noise's power has this mean and deviation.
    constexpr double gaussian_mean = -0.5772;
    constexpr double deviation = M_PI / 2.449;
    // As much as being 10 dB down for a quarter of the time gives.
    constexpr double least_excess = 0.3;
    const double count = count_samples(z);
    // A few stray samples are no signal.
    constexpr double strays = 6;
    Eigen::ArrayXf powers = z.abs2();
    powers =
        powers.min(quantile(powers, std::max(1 - strays / static_cast<double>(z.size()), 0.5)));
    powers *= static_cast<float>(count / (powers.sum() + 1e-30));
    const double excess =
        gaussian_mean - (powers > 0).select((powers + 1e-6F).log(), 0).sum() / count;
    const double independent = count / std::min(correlation_length(z, z), 16.0);
    return excess > std::max(least_excess,
                             gaussian_quantile(costly_alarm) * deviation / std::sqrt(independent));
}

tiling weighted(waveforms values, Index cell)
{
    // Noise then has a fiftieth of the weight of a cell that is 10 dB stronger.
    constexpr float knee = 4;
    Eigen::ArrayXf weights = Eigen::ArrayXf::Zero(values.rows() / cell);
    if (weights.size() > 0) {
        for (Index k = 0; k < values.cols(); ++k) {
            weights += cell_energies(values.col(k), cell);
        }
        weights = (weights / (knee * quantile(weights, 0.1) + 1e-6F * weights.mean() + 1e-30F))
                      .square()
                      .square();
        weights /= 1 + weights;
    }
    return { std::move(values), cell, std::move(weights) };
}

} // namespace

tiling tile_in_time(const waveforms& signals) { return weighted(signals, time_cell); }

tiling tile_in_time_and_frequency(const waveforms& signals)
{
    // Frames overlap by half under a sine window, and count each sample twice.
    const Index groups = std::max<Index>(signals.rows() / (frame / 2) - 1, 0) / frames_a_cell;
    const Eigen::ArrayXf window = tukey_window(frame, 0.5).sqrt();
    waveforms values(groups * frames_a_cell * frame, signals.cols());
    for (Index k = 0; k < signals.cols(); ++k) {
        for (Index n = 0; n < groups * frames_a_cell; ++n) {
            waveform part = signals.col(k).segment(n * frame / 2, frame);
            weigh(part, window);
            values.col(k)(Eigen::seqN(n / frames_a_cell * frames_a_cell * frame + n % frames_a_cell,
                                      frame, frames_a_cell)) = fourier(part, frame);
        }
    }
    return weighted(std::move(values), frames_a_cell * bins_a_cell);
}

bool has_pauses(const waveform_view& z)
{
    return count_samples(z) >= fewest_samples && is_peaky(z);
}

bool has_varying_power(const waveform_view& z)
{
    return count_samples(z) >= fewest_samples && (is_peaky(z) || is_peaky(innovations(z)));
}

double power_between_quiet_cells(const waveform_view& z, Index cell)
{
    constexpr double quietest_share = 0.05;
    Eigen::ArrayXf energies = cell_energies(z, cell);
    const bool has_gaps = count_samples(z) < static_cast<double>(z.size());
    for (Index k = 0; k < energies.size() && has_gaps; ++k) {
        if (count_samples(z.segment(k * cell, cell)) < static_cast<double>(cell)) {
            energies(k) = std::numeric_limits<float>::infinity();
        }
    }
    const Index inside = energies.size() - 2;
    const Eigen::ArrayXf around = energies.head(inside) + energies.tail(inside);
    const float limit = quantile(around, quietest_share);
    std::vector<float> chosen;
    for (Index k = 0; k < inside; ++k) {
        if (around(k) <= limit) {
            chosen.push_back(energies(k + 1));
        }
    }
    if (chosen.empty()) { // the energies have overflowed
        return std::numeric_limits<double>::infinity();
    }
    return quantile(Eigen::ArrayXf::Map(chosen.data(), static_cast<Index>(chosen.size())), 0.5) /
           chance_gain(static_cast<double>(cell), 0.5);
}

double power_in_pauses(const waveform_view& z)
{
    // Longer cells see more of narrow interference, until they outlast the pauses: a far larger
    // jump.
    constexpr double largest_rise = 10;
    // The quietest of these tell the power to within 1 dB.
    constexpr double fewest = 512;
    double power = mean_power(z);
    if (count_samples(z) < fewest) {
        return power;
    }
    for (const Index cell : { 2, 8, 32 }) {
        const double longer = power_between_quiet_cells(z, cell);
        if (!(longer < largest_rise * power)) {
            break;
        }
        power = longer;
    }
    return power;
}

double power_in_quadrature(const waveform_view& z)
{
    // The product of a sample and the conjugate of an earlier one has one phase, but for its sign.
    // The interference spreads that phase once the lag is beyond its correlation.
    const double power = mean_power(z);
    const waveform squares = (z * static_cast<float>(1 / std::sqrt(power + 1e-30))).square();
    const Eigen::ArrayXf sizes = squares.abs2().sqrt();
    double spread = 0;
    for (const Index parts : { 128, 23, 7 }) {
        const Index pairs = std::max<Index>(z.size() - z.size() / parts - 1, 0);
        const double all = (sizes.head(pairs) * sizes.tail(pairs)).sum();
        spread =
            std::max(spread, (all - std::abs(inner(squares.head(pairs), squares.tail(pairs)))) /
                                 (count_samples(squares.head(pairs)) + 1e-30));
    }
    return power * (1 - std::sqrt(std::max(1 - spread, 0.0)));
}

} // namespace gr::bca
