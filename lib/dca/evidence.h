// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca::dca {

/*!
 * \brief How far a non-Gaussianity stands above the best that a search finds in Gaussian noise.
 *
 * In standard deviations, for that many independent samples and whitened dimensions.
 */
double significance(double non_gaussianity, double samples, Eigen::Index dimensions);

//! How many independent samples a series is worth to its mean: fewer when neighbours are alike.
double effective_samples(const Eigen::VectorXd& series);

//! How far an output breaks the linear conditional expectation law (Caiafa, eq. 4).
struct violation {
    //! The power in the other whitened dimensions that a function of the output predicts, less
    //! what sampling explains. It is zero at a source that obeys the law.
    double power;
    Eigen::VectorXd axis; //!< the dimension that it predicts best
};

violation law_violation(const Eigen::MatrixXd& whitened, const Eigen::VectorXd& direction);

} // namespace gr::bca::dca
