// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/linear_algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gr::bca {

cholesky::cholesky(matrix hermitian) : d_factor(std::move(hermitian))
{
    // Eigen's factorisation gives up at a pivot that rounding has pushed below zero, and is bound
    // to the instructions of the build. This one spends its time in our own matrix product.
    constexpr Eigen::Index panel = 8;
    const Eigen::Index size = d_factor.rows();
    const Eigen::VectorXd diagonal = d_factor.diagonal().real().cwiseAbs();
    matrix update;
    for (Eigen::Index j = 0; j < size; ++j) {
        const Eigen::Index first = j / panel * panel;
        if (j == first && j > 0) {
            const Eigen::Index width = std::min(panel, size - j);
            multiply_adjoint(d_factor.block(j, 0, size - j, j), d_factor.block(j, 0, width, j),
                             update);
            d_factor.block(j, j, size - j, width) -= update;
        }
        auto column = d_factor.col(j).tail(size - j);
        for (Eigen::Index k = first; k < j; ++k) {
            column -= d_factor.col(k).tail(size - j) * std::conj(d_factor(j, k));
        }
        double pivot = column(0).real();
        if (pivot > 1e-14 * diagonal(j)) {
            column *= 1 / std::sqrt(pivot);
        } else {
            pivot = std::max(diagonal(j), double{ std::numeric_limits<float>::min() });
            column.setZero();
        }
        column(0) = std::sqrt(pivot);
        d_log_determinant += std::log(pivot);
    }
}

matrix cholesky::innovations(matrix b) const
{
    for (Eigen::Index j = 0; j < b.cols(); ++j) {
        b.col(j) /= d_factor(j, j).real();
        for (Eigen::Index k = j + 1; k < b.cols(); ++k) {
            b.col(k) -= b.col(j) * std::conj(d_factor(k, j));
        }
    }
    return b;
}

matrix cholesky::weights(matrix innovations) const
{
    for (Eigen::Index j = innovations.cols(); j-- > 0;) {
        for (Eigen::Index k = j + 1; k < innovations.cols(); ++k) {
            innovations.col(j) -= innovations.col(k) * d_factor(k, j);
        }
        innovations.col(j) /= d_factor(j, j).real();
    }
    return innovations;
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
