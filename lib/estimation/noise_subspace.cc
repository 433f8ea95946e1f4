// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/noise_subspace.h"

#include "kernels/sequence.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

void noise_subspace::reset(const array_survey& survey, int sources)
{
    const int size = static_cast<int>(survey.covariance.values.size()) - sources;
    d_directions = survey.covariance.rows.topRows(size);
    d_levels = survey.covariance.values.head(size);
    d_idle = std::min(survey.dead + survey.quiet, size);
    set_level();
}

void noise_subspace::follow(const whitener& remembered, const matrix& block_moments)
{
    if (!has_spare()) {
        return;
    }
    const Eigen::Index inputs = d_directions.cols();
    const auto transform = remembered.transform().bottomRightCorner(inputs, inputs);
    // Idle directions belong to the hardware and stay. Iterating on them would swamp the others.
    multiply_adjoint(d_directions, transform, d_product);
    multiply(d_product, transform, d_iterated);
    const Eigen::Index spare = d_directions.rows() - d_idle;
    d_directions.bottomRows(spare) = d_iterated.bottomRows(spare);
    orthonormalise_rows(d_directions);

    centre(block_moments, d_covariance);
    multiply(d_directions, d_covariance, d_product);
    d_levels = d_product.cwiseProduct(d_directions.conjugate()).rowwise().sum().real();
    set_level();
}

void noise_subspace::measure_distortion(observation& block, kernels::planar& scratch)
{
    // Deviations of a Gaussian's kurtosis that are still chance.
    constexpr double significance = 4;
    d_distortion = 0;
    if (!has_spare() || !(d_level > 0)) {
        return;
    }
    const auto spare = spare_directions();
    d_rows.resize(spare.rows(), block.inputs() + 1);
    d_rows << -spare.lazyProduct(block.moments().col(0).tail(block.inputs())), spare;
    d_rows *= 1 / std::sqrt(d_level);
    block.mix(d_rows, scratch);
    double kurtosis = 0;
    for (int k = 0; k < scratch.rows(); ++k) {
        const double energy = kernels::lagged_product(scratch.row(k), scratch.row(k), 0).real();
        kernels::squared_modulus(scratch.row(k), scratch.mutable_row(k));
        kurtosis += kernels::lagged_product(scratch.row(k), scratch.row(k), 0).real() *
                    block.count() / (energy * energy);
    }

    const double excess = kurtosis / scratch.rows() - 2;
    const double deviation = 2 / std::sqrt(block.count() * scratch.rows());
    d_distortion = excess > significance * deviation ? std::min(excess, 1.0) : 0;
}

void noise_subspace::set_level()
{
    // A duplicate's idle direction is shared by two antennas; a quiet one's lies mostly in one.
    constexpr double own_share = 0.6;
    d_level = has_spare() ? d_levels.tail(d_levels.size() - d_idle).mean() : 0;
    d_antenna_noise.setConstant(d_directions.cols(), d_level);
    for (int k = 0; k < d_idle; ++k) {
        Eigen::Index antenna = 0;
        const double share = d_directions.row(k).cwiseAbs2().maxCoeff(&antenna);
        if (share > own_share) {
            d_antenna_noise(antenna) = std::max(d_levels(k) - (1 - share) * d_level, 0.0) / share;
        }
    }
}

double noise_subspace::output_noise(const matrix& rows, int row) const
{
    return rows.row(row).tail(d_directions.cols()).cwiseAbs2().dot(d_antenna_noise);
}

} // namespace gr::bca
