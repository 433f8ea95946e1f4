// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca::dca {

//! Orthonormal columns that span what is orthogonal to the given, independent columns.
Eigen::MatrixXd complement(const Eigen::MatrixXd& columns);

struct eigensystem {
    Eigen::VectorXd values;
    Eigen::MatrixXd vectors; //!< in columns
};

//! Of a symmetric matrix, which may be empty.
eigensystem decompose(const Eigen::MatrixXd& symmetric);

} // namespace gr::bca::dca
