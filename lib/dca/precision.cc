// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/precision.h"

#include "dca/evidence.h"

#include <cmath>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

//! The prior mean square correlation of dependent sources: that of abundances of four materials.
constexpr double dependent_variance = 1.0 / 9;

//! The chance that two sources are uncorrelated, from even odds and one noisy measurement.
double chance_uncorrelated(double correlation, double error_variance)
{
    const double total = error_variance + dependent_variance;
    const double evidence = correlation * correlation / 2 * (1 / error_variance - 1 / total);
    return 1 / (1 + std::sqrt(error_variance / total) * std::exp(evidence));
}

} // namespace

MatrixXd
direction_covariance(const MatrixXd& whitened, const VectorXd& direction, const landscape& here)
{
    const auto count = static_cast<double>(whitened.cols());
    const VectorXd output = whitened.transpose() * direction;
    // Whitening has already cancelled the part of the scores that is linear in the output.
    const VectorXd scores = here.scores - output * (here.scores.dot(output) / count);
    MatrixXd influences = whitened.transpose() * here.axes;
    for (Eigen::Index axis = 0; axis < influences.cols(); ++axis) {
        auto influence = influences.col(axis);
        influence.array() *= scores.array();
        influence /= here.curvatures[axis] * std::sqrt(count * effective_samples(influence));
    }
    const MatrixXd along_axes = influences.transpose() * influences;
    const MatrixXd half = here.axes * along_axes;
    return half * here.axes.transpose();
}

std::vector<component> pool_errors(const MatrixXd& whitened,
                                   const contrast_function& contrast,
                                   const std::vector<component>& extrema)
{
    std::vector<MatrixXd> covariances;
    covariances.reserve(extrema.size());
    for (const component& each : extrema)
        covariances.push_back(direction_covariance(whitened, each.direction,
                                                   survey(contrast, whitened, each.direction)));

    // Independent sources are themselves correlated by this much in a finite block.
    const double chance_variance = 1 / static_cast<double>(whitened.cols());
    std::vector<component> pooled = extrema;
    for (std::size_t i = 0; i < extrema.size(); ++i) {
        const VectorXd& own = extrema[i].direction;
        for (std::size_t j = 0; j < extrema.size(); ++j) {
            const VectorXd& other = extrema[j].direction;
            const double own_variance = other.dot(covariances[i] * other);
            const double variance = own_variance + own.dot(covariances[j] * own) + chance_variance;
            const double correlation = own.dot(other);
            const double share =
                chance_uncorrelated(correlation, variance) * own_variance / variance;
            if (j != i && std::isfinite(share))
                pooled[i].direction -= share * correlation * other;
        }
        pooled[i].direction.normalize();
        pooled[i].value = contrast_value(contrast, whitened.transpose() * pooled[i].direction);
    }
    return pooled;
}

} // namespace gr::bca::dca
