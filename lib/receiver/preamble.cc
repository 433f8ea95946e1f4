// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/preamble.h"

#include "estimation/significance.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The share of symbols that may be hit by an impulse or a collision.
constexpr double outlier_share = 0.01;
// A preamble holds this share of the power at an Es/N0 of -3 dB, where no clock is found any more.
constexpr double least_correlation = 1.0 / 3;

//! In nats. Each turn is a chance of a false alarm.
double threshold(int turns) { return std::log(turns / harmful_alarm); }

//! The log of how much likelier a symbol is as `expected` than as data.
double evidence(sample symbol, sample expected, const constellation& points, double variance)
{
    const double distance = std::norm(symbol - expected);
    double others = 0;
    for (const sample point : points.points()) {
        others += std::exp(std::min((distance - std::norm(symbol - point)) / variance, 50.0));
    }
    // A symbol beside the constellation counts no more than one on it.
    const double ratio = static_cast<double>(points.points().size()) / std::max(others, 1.0);
    return std::log((1 - outlier_share) * ratio + outlier_share);
}

} // namespace

std::size_t shortest_preamble(const std::vector<sample>& preamble)
{
    const auto all = waveform::Map(preamble.data(), static_cast<Index>(preamble.size()));
    const float rounding = 1e-4F * all.abs2().mean();
    double values = 0;
    for (Index k = 0; k < all.size() && values < 256; ++k) {
        values += ((all.head(k) - all(k)).abs2() > rounding).all() ? 1 : 0;
    }
    constexpr int most_turns = 8;
    return static_cast<std::size_t>(
        std::ceil(threshold(most_turns) / std::log(std::max(values, 2.0))));
}

std::optional<double> match_preamble(const waveform_view& symbols,
                                     const waveform_view& preamble,
                                     const constellation& points,
                                     double variance)
{
    const complex along = inner(symbols, preamble);
    const double known = energy(preamble);
    if (std::norm(along) <= least_correlation * known * energy(symbols)) {
        return std::nullopt;
    }
    const double step = two_pi / points.symmetry();
    const double turn = step * std::round(std::arg(along) / step);
    const auto gain = sample(std::abs(along) / known * std::polar(1.0, turn));
    double sum = 0;
    for (Index k = 0; k < symbols.size(); ++k) {
        sum += evidence(symbols(k), gain * preamble(k), points, variance);
    }
    return sum > threshold(points.symmetry()) ? std::optional(-turn) : std::nullopt;
}

} // namespace gr::bca
