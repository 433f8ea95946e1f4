// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Small dense matrices. Real problems use the same types, with imaginary parts that stay zero.
// Functions with a result parameter allocate only when its size changes; it must not be an operand.

#include <Eigen/Core>

#include <complex>

namespace gr::bca {

using complex = std::complex<double>;
using matrix = Eigen::MatrixXcd;
using matrix_view = Eigen::Ref<const matrix>;

//! product = a b
void multiply(const matrix_view& a, const matrix_view& b, matrix& product);
//! product = a b^H
void multiply_adjoint(const matrix_view& a, const matrix_view& b, matrix& product);
matrix times(const matrix_view& a, const matrix_view& b);
matrix times_adjoint(const matrix_view& a, const matrix_view& b);

//! Overwrites a Hermitian matrix with its lower Cholesky factor, and returns its log determinant.
double factorise(matrix& hermitian);
void invert_lower(const matrix& lower, matrix& inverse);

matrix inverse(const matrix& square);
double log_abs_determinant(const matrix& square);

//! Each row loses its part along those before it, and gets unit norm. No more rows than columns.
void orthonormalise_rows(matrix& rows);

struct eigen_decomposition {
    Eigen::VectorXd values; //!< ascending
    matrix rows;            //!< row k is the adjoint of eigenvector k
};
eigen_decomposition decompose(const matrix& hermitian);
void eigenvalues(const matrix& hermitian, Eigen::VectorXd& ascending);

//! A matrix of independent unit Gaussians, the same for the same seed.
matrix random_matrix(int rows, int columns, int rails, unsigned seed);

} // namespace gr::bca
