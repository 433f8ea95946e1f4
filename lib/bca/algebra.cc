// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/algebra.h"

#include "kernels/dense.h"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

#include <limits>
#include <random>

namespace gr::bca {
namespace {

kernels::dense_view view(const matrix_view& m)
{
    return { m.data(), m.rows(), m.cols(), m.outerStride() };
}

} // namespace

void multiply(const matrix_view& a, const matrix_view& b, matrix& product)
{
    product.resize(a.rows(), b.cols());
    kernels::multiply(view(a), view(b), false, product.data());
}

void multiply_adjoint(const matrix_view& a, const matrix_view& b, matrix& product)
{
    product.resize(a.rows(), b.rows());
    kernels::multiply(view(a), view(b), true, product.data());
}

matrix times(const matrix_view& a, const matrix_view& b)
{
    matrix product;
    multiply(a, b, product);
    return product;
}

matrix times_adjoint(const matrix_view& a, const matrix_view& b)
{
    matrix product;
    multiply_adjoint(a, b, product);
    return product;
}

double factorise(matrix& hermitian)
{
    const Eigen::Index size = hermitian.rows();
    double log_determinant = 0;
    for (Eigen::Index j = 0; j < size; ++j) {
        // Rounding can push a pivot below zero, where a library factorisation would give up.
        const double least_pivot = hermitian(j, j).real() * std::numeric_limits<double>::epsilon() +
                                   std::numeric_limits<double>::min();
        auto column = hermitian.col(j).tail(size - j);
        for (Eigen::Index k = 0; k < j; ++k) {
            column -= hermitian.col(k).tail(size - j) * std::conj(hermitian(j, k));
        }
        const double pivot = column(0).real();
        if (pivot > least_pivot) {
            column *= 1 / std::sqrt(pivot);
        } else {
            column.setZero();
        }
        column(0) = std::sqrt(std::max(pivot, least_pivot));
        hermitian.col(j).head(j).setZero();
        log_determinant += std::log(std::max(pivot, least_pivot));
    }
    return log_determinant;
}

void invert_lower(const matrix& lower, matrix& inverse)
{
    inverse.setIdentity(lower.rows(), lower.rows());
    lower.triangularView<Eigen::Lower>().solveInPlace(inverse);
}

matrix inverse(const matrix& square) { return square.partialPivLu().inverse(); }

double log_abs_determinant(const matrix& square)
{
    return square.partialPivLu().matrixLU().diagonal().array().abs2().log().sum() / 2;
}

void orthonormalise_rows(matrix& rows)
{
    const Eigen::HouseholderQR<matrix> factors(rows.adjoint());
    matrix columns = matrix::Identity(rows.cols(), rows.rows());
    columns.applyOnTheLeft(factors.householderQ());
    // R's diagonal is real, and negative where a reflection has turned a row round.
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
        rows.row(i) =
            std::copysign(1.0, factors.matrixQR()(i, i).real()) * columns.col(i).adjoint();
    }
}

eigen_decomposition decompose(const matrix& hermitian)
{
    const Eigen::SelfAdjointEigenSolver<matrix> solver(hermitian);
    return { solver.eigenvalues(), solver.eigenvectors().adjoint() };
}

void eigenvalues(const matrix& hermitian, Eigen::VectorXd& ascending)
{
    // Kept for its workspace, so that a fading channel does not allocate in every block.
    thread_local Eigen::SelfAdjointEigenSolver<matrix> solver;
    ascending = solver.compute(hermitian, Eigen::EigenvaluesOnly).eigenvalues();
}

matrix random_matrix(int rows, int columns, int rails, unsigned seed)
{
    std::mt19937 generator(seed);
    std::normal_distribution<double> gaussian(0, 1 / std::sqrt(rails));
    matrix result(rows, columns);
    for (complex& entry : result.reshaped()) {
        entry = { gaussian(generator), rails == 2 ? gaussian(generator) : 0 };
    }
    return result;
}

} // namespace gr::bca
