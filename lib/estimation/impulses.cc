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

//! Of the samples that are known; 0 if there are none.
double median(const Eigen::Ref<const Eigen::ArrayXf>& distances)
{
    std::vector<float> some;
    for (Index n = 0; n < distances.size(); n += distances.size() / median_samples + 1) {
        if (distances(n) > 0) {
            some.push_back(distances(n));
        }
    }
    return some.empty()
               ? 0
               : quantile(Eigen::ArrayXf::Map(some.data(), static_cast<Index>(some.size())), 0.5);
}

std::vector<Index> find_outliers(const Eigen::ArrayXf& distances, double limit)
{
    std::vector<Index> outliers;
    if (limit > 0 && distances.maxCoeff() > limit) {
        for (Index n = 0; n < distances.size(); ++n) {
            if (distances(n) > limit) {
                outliers.push_back(n);
            }
        }
    }
    return outliers;
}

} // namespace

std::vector<Index> find_impulses(const waveforms& signals)
{
    const Eigen::ArrayXf distances =
        summed_powers(combine(cholesky(loaded(gram(signals), 1e-5)).whitener(), signals));
    const auto dimensions = static_cast<double>(signals.cols());
    const double excess = chance_gain(dimensions, harmful_alarm) / chance_gain(dimensions, 0.5);
    const std::vector<Index> outliers = find_outliers(distances, excess * median(distances));
    // The peaks of a transmission that fills a small part of the window are outliers too.
    const auto stands_out = [&](Index n) {
        const Index before = std::min(n, reach);
        const Index after = std::min(distances.size() - 1 - n, reach);
        return distances(n) > excess * std::max(median(distances.segment(n - before, before)),
                                                median(distances.segment(n + 1, after)));
    };
    std::vector<Index> impulses;
    auto first = outliers.begin();
    auto last = outliers.begin();
    for (const Index n : outliers) {
        first =
            std::find_if(first, outliers.end(), [=](Index other) { return other >= n - reach; });
        last = std::find_if(last, outliers.end(), [=](Index other) { return other > n + reach; });
        if (last - first <= most_neighbours && stands_out(n)) {
            impulses.push_back(n);
        }
    }
    return impulses;
}

} // namespace gr::bca
