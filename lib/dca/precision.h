// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/newton.h"

#include <vector>

namespace gr::bca::dca {

//! The sampling covariance of an extremum at `direction`: the sandwich estimate for M-estimators.
Eigen::MatrixXd direction_covariance(const Eigen::MatrixXd& whitened,
                                     const Eigen::VectorXd& direction,
                                     const landscape& here);

/*!
 * \brief Lets sources that prove to be uncorrelated correct each other's sampling errors.
 *
 * Each extremum is found alone. Where two are orthogonal within their standard errors, what they
 * lack is likely error, and is taken mostly from the less certain one. Correlated sources stay put.
 */
std::vector<component> pool_errors(const Eigen::MatrixXd& whitened,
                                   const contrast_function& contrast,
                                   const std::vector<component>& extrema);

} // namespace gr::bca::dca
