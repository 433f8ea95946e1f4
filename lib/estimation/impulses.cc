// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/impulses.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>

namespace gr::bca {
namespace {

// Enough samples for a median within a tenth.
constexpr Index median_samples = 127;
// More outliers than this within `reach` samples of one make it part of a transmission.
constexpr std::ptrdiff_t most_neighbours = 12;
constexpr Index reach = 32;

std::vector<Index> find_outliers(const waveforms& signals)
{
    const waveforms white = combine(cholesky(loaded(gram(signals), 1e-5)).whitener(), signals);
    Eigen::ArrayXf distances = white.col(0).abs2();
    for (Index k = 1; k < white.cols(); ++k) {
        distances += white.col(k).abs2();
    }
    std::vector<float> some;
    for (Index n = 0; n < distances.size(); n += distances.size() / median_samples + 1) {
        if (distances(n) > 0) {
            some.push_back(distances(n));
        }
    }
    if (some.empty()) {
        return {};
    }
    const auto dimensions = static_cast<double>(signals.cols());
    const double limit =
        quantile(Eigen::ArrayXf::Map(some.data(), static_cast<Index>(some.size())), 0.5) *
        chance_gain(dimensions, harmful_alarm) / chance_gain(dimensions, 0.5);
    std::vector<Index> outliers;
    for (Index n = 0; n < distances.size(); ++n) {
        if (distances(n) > limit) {
            outliers.push_back(n);
        }
    }
    return outliers;
}

} // namespace

std::vector<Index> find_impulses(const waveforms& signals)
{
    const std::vector<Index> outliers = find_outliers(signals);
    std::vector<Index> impulses;
    std::copy_if(outliers.begin(), outliers.end(), std::back_inserter(impulses), [&](Index n) {
        return std::upper_bound(outliers.begin(), outliers.end(), n + reach) -
                   std::lower_bound(outliers.begin(), outliers.end(), n - reach) <=
               most_neighbours;
    });
    return impulses;
}

} // namespace gr::bca
