// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <random>
#include <vector>

namespace gr::bca::dca {

//! A unit vector that favours no axis. The same engine state gives the same vector everywhere.
Eigen::VectorXd random_direction(Eigen::Index size, std::mt19937& engine);

/*!
 * \brief Orthonormal columns near the sources, to start the searches from.
 *
 * Among many sources a random direction is so nearly Gaussian that a Parzen estimate shows only
 * sampling noise. Hyvarinen's fixed-point iteration on one smooth moment still finds its way.
 */
Eigen::MatrixXd orthogonal_starts(const Eigen::MatrixXd& whitened, std::mt19937& engine);

/*!
 * \brief The peaks of non-Gaussianity that could take a doubtful direction's place, highest first.
 *
 * A sharp source has a narrow basin that random starts miss. But an extremum found in its stead
 * mostly mixes it with one other source, so this scans the great circle through the doubtful
 * direction and each trusted column.
 */
std::vector<Eigen::VectorXd> rival_starts(const Eigen::MatrixXd& whitened,
                                          const Eigen::MatrixXd& trusted,
                                          const Eigen::VectorXd& doubtful);

} // namespace gr::bca::dca
