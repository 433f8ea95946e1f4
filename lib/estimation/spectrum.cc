// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/spectrum.h"

#include "kernels/sequence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::bca {
namespace {

using complex = std::complex<double>;

constexpr int order = longest_lag;
constexpr int bins = 2 * order;
// Bins up to 0.42 of the sample rate from the centre. Beyond, a radio's filter lowers the noise.
constexpr int outermost_bin = 27;
using band = std::array<double, 2 * outermost_bin + 1>;

//! The all-pole spectrum (Levinson's recursion), which resolves a floor right beside a band edge.
band all_pole_spectrum(const autocorrelation& lags)
{
    // Keeps the recursion stable on a tone: a floor at -60 dB.
    constexpr double least_floor = 1e-6;
    autocorrelation filter{ 1.0 };
    double error = 1 + least_floor;
    for (int m = 1; m <= order; ++m) {
        complex miss;
        for (int k = 0; k < m; ++k) {
            miss += filter[k] * lags[m - k];
        }
        const complex reflection = -miss / error;
        if (!(std::norm(reflection) < 1)) {
            break;
        }
        const autocorrelation before = filter;
        for (int k = 1; k <= m; ++k) {
            filter[k] += reflection * std::conj(before[m - k]);
        }
        error *= 1 - std::norm(reflection);
    }

    static const auto turns = [] {
        std::array<complex, bins> table;
        for (int k = 0; k < bins; ++k) {
            table[k] = std::polar(1.0, -2 * M_PI * k / bins);
        }
        return table;
    }();
    band levels;
    for (int bin = -outermost_bin; bin <= outermost_bin; ++bin) {
        complex response;
        for (int k = 0; k <= order; ++k) {
            response += filter[k] * turns[static_cast<unsigned>(k * bin) % bins];
        }
        levels[bin + outermost_bin] = error / std::norm(response);
    }
    return levels;
}

} // namespace

autocorrelation
estimate_autocorrelation(kernels::signal z, std::size_t length, kernels::mutable_signal scratch)
{
    // Cut off sharply, the block's ends would splatter over the floor.
    constexpr float ramp_share = 0.1F;
    kernels::taper(z, length, ramp_share * static_cast<float>(length), scratch);
    const kernels::signal tapered{ scratch.re, scratch.im, scratch.padded };
    autocorrelation lags{ 1.0 };
    const double energy = kernels::lagged_product(tapered, tapered, 0).real();
    for (std::size_t lag = 1; lag < lags.size() && energy > 0; ++lag) {
        lags[lag] = kernels::lagged_product(tapered, tapered, lag) / energy;
    }
    return lags;
}

double colour(const autocorrelation& first, const autocorrelation& second, double count)
{
    // A lag of a white signal stays below this many variances all but once in 150.
    constexpr double significance = 5;
    double sum = 1;
    for (std::size_t lag = 1; lag < first.size(); ++lag) {
        if (std::norm(second[lag]) * count > significance) {
            sum += 2 * std::sqrt(std::norm(first[lag]) * std::norm(second[lag]));
        }
    }
    return sum;
}

double noise_floor(const autocorrelation& lags)
{
    // The bins of one floor lie within this ratio.
    constexpr double flatness = 1.5;
    constexpr std::size_t lowest_bins = 6;
    // A plateau of this many bins, this far below the top and above the lowest bins, is the noise;
    // those lie in the stopband of a filter upstream.
    constexpr std::size_t plateau_bins = 8;
    constexpr double depth = 0.1;
    constexpr double stopband = 0.03;
    constexpr int settling_rounds = 3;

    band levels = all_pole_spectrum(lags);
    std::sort(levels.begin(), levels.end());
    const double lowest = levels[lowest_bins / 2];
    double floor = lowest;
    for (std::size_t first = 0; first + plateau_bins <= levels.size(); ++first) {
        const double top = levels[first + plateau_bins - 1];
        if (top < flatness * levels[first] && top < depth * levels.back() &&
            lowest < stopband * top) {
            floor = levels[first + plateau_bins / 2];
        }
    }
    for (int round = 0; round < settling_rounds; ++round) {
        const auto low = std::lower_bound(levels.begin(), levels.end(), floor / flatness);
        const auto high = std::upper_bound(levels.begin(), levels.end(), floor * flatness);
        floor = std::accumulate(low, high, 0.0) / static_cast<double>(high - low);
    }
    return floor < 1 ? floor : 1;
}

} // namespace gr::bca
