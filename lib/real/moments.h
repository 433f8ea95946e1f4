// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca::real {

using matrix = Eigen::MatrixXd;
using vector = Eigen::VectorXd;

//! The mean and covariance of one block.
struct moments {
    double count = 0;
    vector mean;
    matrix covariance;
};

//! Of inputs by samples, not empty.
moments measure(const matrix& samples);

//! The directions that hold more than rounding, strongest first.
struct principal_components {
    vector powers;
    matrix axes; //!< in rows

    Eigen::Index size() const { return powers.size(); }
    //! Rows that take centred samples to the `count` strongest, at unit power.
    matrix whitening(Eigen::Index count) const;
};

principal_components find_components(const moments& block);

/*!
 * \brief Whether a few samples differ from a block's by more than chance (Nagao's test).
 *
 * \param independent_share how many independent samples each one is worth, at most 1
 */
bool differ(const moments& block, const moments& few, double independent_share);

//! What a chi-square of that many degrees of freedom exceeds with this probability.
double chi_square_limit(double freedom, double probability);

} // namespace gr::bca::real
