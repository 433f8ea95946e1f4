// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/increments.h"

#include "dca/geometry.h"
#include "dca/separate.h"

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

//! White samples have increments of power 2. At half that, neighbours are correlated by one half.
constexpr double smooth_power = 1;
//! Increments weaker than this are the rounding of floats.
constexpr double least_power = 1e-10;
//! The fourth moment of a Gaussian. Jumps make it larger; tones, which gain nothing here, smaller.
constexpr double gaussian_moment = 3;
//! The interference (-20 dB) up to which a direction is surely better than a box with soft faces.
constexpr double most_interference = 0.01;

} // namespace

std::vector<jumping_source> find_jumping_sources(const MatrixXd& whitened,
                                                 const MatrixXd& warm_start)
{
    const Eigen::Index count = whitened.cols() - 1;
    MatrixXd increments = whitened.rightCols(count) - whitened.leftCols(count);
    increments.colwise() -= increments.rowwise().mean().eval();
    const auto [powers, axes] = decompose(increments * increments.transpose() / count);
    if (!(powers.minCoeff() > least_power && powers.minCoeff() < smooth_power))
        return {};
    const MatrixXd whitening = powers.cwiseSqrt().cwiseInverse().asDiagonal() * axes.transpose();
    increments = whitening * increments;

    const contrast_function contrast;
    const MatrixXd colouring = axes * powers.cwiseSqrt().asDiagonal();
    const separation all = warm_start.size() > 0
                               ? update(increments, contrast, warm_start * colouring)
                               : separate(increments, contrast);
    std::vector<jumping_source> sources;
    for (const component& each : all.components) {
        const VectorXd output = increments.transpose() * each.direction;
        const output_quality quality = assess(increments, contrast, each.direction);
        if (output.array().square().square().mean() > gaussian_moment && quality.non_gaussian &&
            quality.interference < most_interference)
            sources.push_back({ (whitening.transpose() * each.direction).normalized(), quality });
    }
    return sources;
}

} // namespace gr::bca::dca
