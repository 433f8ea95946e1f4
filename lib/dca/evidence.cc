// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/evidence.h"

#include "dca/gaussian.h"
#include "dca/geometry.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::dca {
namespace {

using Eigen::Index;

// Both fitted to searches through simulated noise: 1 to 64 dimensions, 16 to 32768 samples.
//! What each degree of freedom adds to the non-Gaussianity of noise, as a share of it.
constexpr double search_gain = 0.75;
//! The deviation of its root, as a share of that root without a search.
constexpr double noise_spread = 0.3;

//! Enough batches to know their variance to a quarter, and few enough to keep them long.
constexpr Index batches = 32;

//! The conditional expectation is taken over overlapping slices of the output, this far apart.
//! Finer ones would hold the sharp edges of bounded sources against them.
constexpr double slice_width = 0.75;
//! They cover 4.5 deviations either way; the outermost take the tails.
constexpr Index slices = 13;
//! Deviations of sampling noise that a violation must exceed to count.
constexpr double violation_margin = 2;

} // namespace

double significance(double non_gaussianity, double samples, Index dimensions)
{
    const double window = parzen_width(static_cast<Index>(samples));
    // The integrated variance of a Parzen estimate of the Gaussian.
    const double of_noise =
        (gaussian(0, 2 * window * window) - gaussian(0, 2 + 2 * window * window)) / samples;
    const double by_chance = 1 + search_gain * static_cast<double>(dimensions - 1);
    return (std::sqrt(std::max(non_gaussianity, 0.0) / of_noise) - std::sqrt(by_chance)) /
           noise_spread;
}

double effective_samples(const Eigen::VectorXd& series)
{
    const auto count = static_cast<double>(series.size());
    const Index length = series.size() / batches;
    if (length < 2)
        return count;
    const Eigen::VectorXd centred = series.array() - series.mean();
    const Eigen::RowVectorXd means =
        centred.head(length * batches).reshaped(length, batches).colwise().mean();
    // Memory that outlasts a batch shows as correlation between batches, taken as that of one pole.
    const double power = means.squaredNorm();
    const double carried = std::max(means.head(batches - 1).dot(means.tail(batches - 1)), 0.0);
    const double variance_of_mean =
        power / (batches * (batches - 1)) * (power + carried) / (power - carried);
    const double variance = centred.squaredNorm() / count;
    return variance < count * variance_of_mean ? variance / variance_of_mean : count;
}

violation law_violation(const Eigen::MatrixXd& whitened, const Eigen::VectorXd& direction)
{
    const Eigen::RowVectorXd output = direction.transpose() * whitened;
    const Eigen::MatrixXd rest = whitened - direction * output;
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(rest.rows(), slices);
    Eigen::Array<double, 1, slices> powers = decltype(powers)::Zero();
    Eigen::Array<double, 1, slices> counts = decltype(counts)::Zero();
    for (Index t = 0; t < output.size(); ++t) {
        // With hard edges, the faintest leak would decide the slice of a level that lies on one.
        const double position =
            std::clamp(output[t] / slice_width + (slices - 1) / 2.0, 0.0, slices - 1.0);
        const Index lower = std::min(static_cast<Index>(position), slices - 2);
        const double power = rest.col(t).squaredNorm();
        for (const Index slice : { lower, lower + 1 }) {
            const double weight = 1 - std::abs(position - static_cast<double>(slice));
            sums.col(slice) += weight * rest.col(t);
            powers[slice] += weight * weight * power;
            counts[slice] += weight;
        }
    }
    const Eigen::MatrixXd means = sums.array().rowwise() * counts.max(1.0).rsqrt();
    // Leaving out each sample's product with itself makes the estimate unbiased.
    const double predicted = means.squaredNorm() - (powers / counts.max(1.0)).sum();
    const double deviation = std::sqrt(static_cast<double>(slices * (rest.rows() - 1)));
    const double excess = std::max(predicted - violation_margin * deviation, 0.0);
    const Eigen::VectorXd shape = decompose(means.transpose() * means).vectors.rightCols<1>();
    return { excess / static_cast<double>(output.size()), (means * shape).normalized() };
}

} // namespace gr::bca::dca
