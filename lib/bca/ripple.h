// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Levels that noise has merged still show in the characteristic function E exp(j w z), at the
// frequency of their spacing. `sorted` holds an output of unit power, ascending, and
// `independent_share` how many independent samples each one is worth, at most 1.

#include <Eigen/Core>

namespace gr::bca {

//! Whether that function rises again after its fall.
bool has_ripple(const Eigen::VectorXd& sorted, double independent_share);

//! Whether exp(j w z) predicts the other whitened dimensions, given in the same order. Where the
//! levels of a sum interleave and hide each other, they still lie apart in those.
bool has_tied_ripple(const Eigen::VectorXd& sorted,
                     const Eigen::MatrixXd& others,
                     double independent_share);

//! The most Gaussian noise that leaves room for that function: a variance v damps it by
//! exp(-v w^2 / 2).
double ripple_noise_ceiling(const Eigen::VectorXd& sorted, double independent_share);

} // namespace gr::bca
