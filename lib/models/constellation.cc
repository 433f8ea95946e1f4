// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/constellation.h"

#include "estimation/significance.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The table of ring weights covers twice the mean amplitude.
constexpr int ring_steps = 64;
constexpr float ring_step = 2.0F / ring_steps;

//! A square grid, less `corner` by `corner` points at each corner.
std::vector<sample> grid(int side, int corner = 0)
{
    std::vector<sample> points;
    for (int re = 1 - side; re < side; re += 2) {
        for (int im = 1 - side; im < side; im += 2) {
            if (std::min(std::abs(re), std::abs(im)) < side - 2 * corner) {
                points.emplace_back(re, im);
            }
        }
    }
    return points;
}

//! `inner` and a ring around it, whose points start `offset` of their spacing from the real axis.
std::vector<sample> ring(int size, double radius, double offset, std::vector<sample> inner = {})
{
    for (int k = 0; k < size; ++k) {
        inner.emplace_back(std::polar(radius, two_pi * (k + offset) / size));
    }
    return inner;
}

} // namespace

constellation::constellation(std::string name,
                             std::vector<sample> points,
                             int symmetry,
                             int harmonic)
    : d_name(std::move(name)), d_points(std::move(points)), d_ring_weights(ring_steps),
      d_symmetry(symmetry), d_harmonic(harmonic)
{
    auto all = waveform::Map(d_points.data(), static_cast<Index>(d_points.size()));
    all /= std::sqrt(all.abs2().mean());
    d_kurtosis += all.abs2().square().mean();
    for (Index k = 1; k < all.size(); ++k) {
        d_least_distance =
            std::min<double>(d_least_distance, std::sqrt((all.head(k) - all(k)).abs2().minCoeff()));
    }
    std::copy_if(d_points.begin(), d_points.end(), std::back_inserter(d_levels),
                 [](sample point) { return point.real() == point.imag(); });
    const auto on_a_level = [this](sample point) {
        return std::count(d_levels.begin(), d_levels.end(), sample(point.real(), point.real())) > 0;
    };
    if (d_levels.size() * d_levels.size() != d_points.size() ||
        !std::all_of(d_points.begin(), d_points.end(), on_a_level)) {
        d_levels.clear();
    }

    // Noise that lets the points be told apart blurs their rings by about this.
    const auto blur = static_cast<float>(d_least_distance / 4);
    const Eigen::ArrayXf radii = all.abs2().sqrt();
    const Eigen::ArrayXf alignment = (all.arg() * static_cast<float>(harmonic)).cos();
    for (int step = 0; step < ring_steps; ++step) {
        const float radius = (static_cast<float>(step) + 0.5F) * ring_step;
        const Eigen::ArrayXf distances = ((radii - radius) / blur).square() / 2;
        const Eigen::ArrayXf shares = (distances.minCoeff() - distances).exp();
        d_ring_weights[step] = radius * radius * (shares * alignment).sum() / shares.sum();
    }
}

kernels::point_set constellation::decision_points() const
{
    const std::vector<sample>& chosen = d_levels.empty() ? d_points : d_levels;
    return { chosen.data(), static_cast<int>(chosen.size()), !d_levels.empty() };
}

bool constellation::is_missed_by(const waveform_view& symbols) const
{
    const auto size = static_cast<Index>(d_points.size());
    const auto points = waveform::Map(d_points.data(), size);
    waveform sums = waveform::Zero(size);
    Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(size);
    double total = 0;
    for (const sample symbol : symbols.tail(std::min(symbols.size(), 32 * size))) {
        if (symbol != sample()) {
            Index nearest = 0;
            total += (points - symbol).abs2().minCoeff(&nearest);
            sums(nearest) += symbol - points(nearest);
            ++counts(nearest);
        }
    }
    // An analysis of variance. The allowance is for a gain or a phase that is slightly off.
    constexpr double allowed_share = 0.15;
    // Without noise, rounding is all that there is. A sum seldom lands within -40 dB of the points.
    constexpr double least_offset = 1e-4;
    const double between = (sums.abs2() / counts.max(1)).sum();
    const double chance = chance_gain(static_cast<double>(size), costly_alarm) / counts.sum();
    // Of points that expect eight symbols each, one in 3000 gets none.
    const bool leaves_points = counts.mean() > 8 && 4 * (counts == 0).count() > size;
    return leaves_points ||
           between > std::max((allowed_share + chance) * total, least_offset * counts.sum());
}

waveform constellation::carrier_harmonic(const waveform_view& symbols) const
{
    const Eigen::ArrayXf radii = symbols.abs2().sqrt();
    waveform doubled = symbols;
    weigh(doubled, (radii + 1e-12F).inverse());
    doubled = doubled.square();
    waveform result = doubled;
    for (int power = 2; power < d_harmonic; power += 2) {
        result *= doubled;
    }
    weigh(result, (radii / ring_step)
                      .min(ring_steps - 1)
                      .unaryExpr([this](float step) {
                          return step >= 0 ? d_ring_weights[static_cast<std::size_t>(step)] : 0.0F;
                      })
                      .eval());
    return result;
}

const std::vector<constellation>& constellations()
{
    // The APSK radii are DVB-S2's for code rate 3/4.
    static const std::vector<constellation> all{
        { "bpsk", { -1, 1 }, 2, 2 },
        { "qpsk", grid(2), 4, 4 },
        { "8psk", ring(8, 1, 0), 8, 8 },
        { "16qam", grid(4), 4, 4 },
        { "16apsk", ring(12, 2.85, 0.5, ring(4, 1, 0.5)), 4, 12 },
        { "32qam", grid(6, 1), 4, 4 },
        { "32apsk", ring(16, 5.27, 0, ring(12, 2.84, 0.5, ring(4, 1, 0.5))), 4, 16 },
        { "64qam", grid(8), 4, 4 },
        { "128qam", grid(12, 2), 4, 4 },
        { "256qam", grid(16), 4, 4 },
    };
    return all;
}

const constellation& qpsk() { return constellations()[1]; }

} // namespace gr::bca
