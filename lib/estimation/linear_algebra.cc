// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/linear_algebra.h"

#include "estimation/work.h"
#include "kernels/triangular.h"

namespace gr::bca {

using Eigen::Index;

cholesky::cholesky(matrix hermitian) : d_factor(std::move(hermitian))
{
    count_work(300 + d_factor.size() * (d_factor.rows() + 200) / 50);
    kernels::factorise(d_factor.data(), d_factor.rows());
}

matrix cholesky::innovations(matrix b) const
{
    b = b.conjugate();
    substitute_rows(b, false);
    b = b.conjugate();
    return b;
}

matrix cholesky::weights(matrix innovations) const
{
    substitute_rows(innovations, true);
    return innovations;
}

void cholesky::substitute_rows(matrix& rows, bool transposed) const
{
    count_work(100 + rows.size() * (rows.cols() + 60) / 4);
    // Copying each row out costs more than the kernel saves on a few.
    constexpr Index small = 8;
    const Index size = rows.cols();
    if (size <= small) {
        for (Index step = 0; step < size; ++step) {
            const Index j = transposed ? size - 1 - step : step;
            complex* solved = rows.data() + j * rows.rows();
            const double scale = 1 / d_factor(j, j).real();
            std::for_each(solved, solved + rows.rows(), [=](complex& entry) { entry *= scale; });
            for (Index k = transposed ? 0 : j + 1; k < (transposed ? j : size); ++k) {
                for (Index i = 0; i < rows.rows(); ++i) {
                    rows(i, k) -= solved[i] * d_factor(k, j);
                }
            }
        }
        return;
    }
    Eigen::RowVectorXcd x;
    for (auto row : rows.rowwise()) {
        x = row;
        kernels::substitute({ d_factor.data(), d_factor.rows() }, transposed, x.data(), x.size());
        row = x;
    }
}

double cholesky::log_determinant() const
{
    return 2 * d_factor.diagonal().real().array().log().sum();
}

matrix cholesky::whitener() const
{
    return weights(matrix::Identity(d_factor.rows(), d_factor.rows()));
}

matrix cholesky::inverse() const
{
    const matrix root = whitener().adjoint();
    return times_adjoint(root, root);
}

matrix loaded(matrix hermitian, double share)
{
    hermitian.diagonal() *= 1 + share;
    return hermitian;
}

matrix nearest_unitary(const matrix& square)
{
    // The nudge decides the directions about which a singular matrix says nothing.
    const matrix nudged =
        square + 1e-4 * (square.norm() + 1e-30) * matrix::Identity(square.rows(), square.cols());
    const auto [levels, axes] = decompose(times_adjoint(nudged, nudged));
    const Eigen::VectorXd scales = levels.cwiseMax(1e-14 * levels.maxCoeff()).array().rsqrt();
    return times(axes.adjoint(), times(scales.asDiagonal() * axes, nudged));
}

} // namespace gr::bca
