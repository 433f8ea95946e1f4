// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/screen.h"

#include <algorithm>
#include <vector>

namespace gr::bca::real {
namespace {

using Eigen::Index;

matrix keep(const matrix& samples, const std::vector<bool>& kept)
{
    matrix result(samples.rows(), std::count(kept.begin(), kept.end(), true));
    for (Index from = 0, to = 0; from < samples.cols(); ++from) {
        if (kept[from]) {
            result.col(to++) = samples.col(from);
        }
    }
    return result;
}

//! The samples whose Mahalanobis distance a Gaussian would not reach, in order of time.
std::vector<Index> find_outliers(const vector& distances, Index dimensions)
{
    constexpr double false_alarm = 1e-7;
    // Outliers inflate the covariance, so the median sets the scale.
    vector sorted = distances;
    const auto median = sorted.begin() + sorted.size() / 2;
    std::nth_element(sorted.begin(), median, sorted.end());
    const auto freedom = static_cast<double>(dimensions);
    const double limit =
        *median * chi_square_limit(freedom, false_alarm) / chi_square_limit(freedom, 0.5);
    std::vector<Index> outliers;
    for (Index n = 0; n < distances.size(); ++n) {
        if (distances(n) > limit) {
            outliers.push_back(n);
        }
    }
    return outliers;
}

//! Outliers that come thickly are a transmission.
std::vector<Index> isolated(const std::vector<Index>& outliers)
{
    constexpr Index reach = 32;
    constexpr Index most_within_reach = 24;
    std::vector<Index> impulses;
    for (const Index n : outliers) {
        const auto first = std::lower_bound(outliers.begin(), outliers.end(), n - reach);
        if (std::upper_bound(first, outliers.end(), n + reach) - first <= most_within_reach) {
            impulses.push_back(n);
        }
    }
    return impulses;
}

} // namespace

matrix usable_samples(const matrix& samples)
{
    // This many zeros in a row on all inputs are a dropout. Fewer can be a weak quantised signal.
    const Index shortest_dropout = std::min<Index>(8, samples.cols());
    // No receiver gives a float whose square is near overflow.
    constexpr double largest_amplitude = 1e17;
    std::vector<bool> kept(samples.cols());
    Index zeros = 0;
    for (Index n = 0; n < samples.cols(); ++n) {
        kept[n] = (samples.col(n).array().abs() < largest_amplitude).all();
        zeros = (samples.col(n).array() == 0).all() ? zeros + 1 : 0;
        if (zeros >= shortest_dropout) {
            std::fill_n(kept.begin() + (n + 1 - shortest_dropout), shortest_dropout, false);
        }
    }
    return keep(samples, kept);
}

matrix without_impulses(matrix samples, double most_share)
{
    // The largest impulses hide smaller ones, which the next round then finds.
    constexpr int rounds = 4;
    const auto most =
        static_cast<std::size_t>(most_share / rounds * static_cast<double>(samples.cols())) + 1;
    for (int round = 0; round < rounds && samples.cols() > samples.rows(); ++round) {
        const moments block = measure(samples);
        const principal_components components = find_components(block);
        if (components.size() == 0) {
            break;
        }
        const matrix centred = samples.colwise() - block.mean;
        const vector distances =
            (components.whitening(components.size()) * centred).colwise().squaredNorm();
        std::vector<Index> impulses = isolated(find_outliers(distances, components.size()));
        if (impulses.empty()) {
            break;
        }
        std::sort(impulses.begin(), impulses.end(),
                  [&](Index a, Index b) { return distances(a) > distances(b); });
        impulses.resize(std::min(impulses.size(), most));
        std::vector<bool> kept(samples.cols(), true);
        for (const Index n : impulses) {
            kept[n] = false;
        }
        samples = keep(samples, kept);
    }
    return samples;
}

} // namespace gr::bca::real
