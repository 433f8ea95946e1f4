// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/geometry.h"

#include <Eigen/Eigenvalues>

namespace gr::bca::dca {

Eigen::MatrixXd complement(const Eigen::MatrixXd& columns)
{
    // Eigenvalues ascend, so the null space comes first.
    return decompose(columns * columns.transpose())
        .vectors.leftCols(columns.rows() - columns.cols());
}

eigensystem decompose(const Eigen::MatrixXd& symmetric)
{
    if (symmetric.size() == 0)
        return {};
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
    return { solver.eigenvalues(), solver.eigenvectors() };
}

} // namespace gr::bca::dca
