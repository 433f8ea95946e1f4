// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/noise_subspace.h"

#include <algorithm>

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
    d_product = d_directions.lazyProduct(transform.adjoint());
    const Eigen::Index spare = d_directions.rows() - d_idle;
    d_directions.bottomRows(spare) = d_product.bottomRows(spare).lazyProduct(transform);
    orthonormalise_rows(d_directions);

    centre(block_moments, d_covariance);
    multiply(d_directions, d_covariance, d_product);
    d_levels = d_product.cwiseProduct(d_directions.conjugate()).rowwise().sum().real();
    set_level();
}

void noise_subspace::set_level()
{
    d_level = has_spare() ? d_levels.tail(d_levels.size() - d_idle).mean() : 0;
}

double noise_subspace::output_noise(const matrix& rows, int row) const
{
    const auto weights = rows.row(row).tail(d_directions.cols());
    double noise = d_level * weights.squaredNorm();
    for (int k = 0; k < d_levels.size(); ++k) {
        noise += (d_levels(k) - d_level) * std::norm(d_directions.row(k).dot(weights));
    }
    return std::max(noise, 0.0);
}

} // namespace gr::bca
