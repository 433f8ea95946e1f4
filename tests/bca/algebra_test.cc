// SPDX-License-Identifier: GPL-3.0-or-later
#include "boxes.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

constexpr double rounding = 1e-10;
constexpr int sizes[] = { 1, 2, 5, 17 };

matrix random_covariance(int size)
{
    const matrix samples = gaussian(size, 2 * size, 2, size);
    return mean_product(samples, samples);
}

TEST(algebra, multiplies_by_the_matrix_or_its_adjoint)
{
    const complex j(0, 1);
    const matrix a{ { 1, j } };
    const matrix b{ { 2, 3 }, { j, 0 } };
    EXPECT_EQ(times(a, b), (matrix{ { complex(1), complex(3) } }));
    EXPECT_EQ(times_adjoint(a, b), (matrix{ { 2.0 + 3.0 * j, -j } }));
}

TEST(algebra, factors_inverses_and_determinants_agree)
{
    for (const int size : sizes) {
        const matrix covariance = random_covariance(size);
        const matrix identity = matrix::Identity(size, size);
        matrix factor = covariance;
        const double log_determinant = factorise(factor);
        matrix inverse_factor;
        invert_lower(factor, inverse_factor);
        EXPECT_TRUE(factor.isLowerTriangular(0));
        EXPECT_LT(relative_error(times_adjoint(factor, factor), covariance), rounding);
        EXPECT_LT(relative_error(times(inverse_factor, factor), identity), rounding);
        EXPECT_LT(relative_error(times(inverse(covariance), covariance), identity), rounding);
        EXPECT_NEAR(log_abs_determinant(covariance), log_determinant, rounding);
        EXPECT_NEAR(decompose(covariance).values.array().log().sum(), log_determinant, rounding);
    }
}

TEST(algebra, a_singular_matrix_has_a_finite_factor)
{
    matrix samples = gaussian(6, 3, 2, 1);
    samples.row(1).setZero();
    const matrix covariance = mean_product(samples, samples);
    matrix factor = covariance;
    EXPECT_TRUE(std::isfinite(factorise(factor)));
    EXPECT_LT(relative_error(times_adjoint(factor, factor), covariance), rounding);
}

TEST(algebra, decompose_recovers_a_known_spectrum)
{
    for (const int size : sizes) {
        matrix basis = gaussian(size, size, 2, 1);
        orthonormalise_rows(basis);
        const Eigen::VectorXd levels = Eigen::VectorXd::LinSpaced(size, 1, size);
        const matrix hermitian = times(basis.adjoint(), levels.asDiagonal() * basis);
        const eigen_decomposition found = decompose(hermitian);
        Eigen::VectorXd values;
        eigenvalues(hermitian, values);
        EXPECT_TRUE(found.values.isApprox(levels, rounding));
        EXPECT_TRUE(values.isApprox(levels, rounding));
        EXPECT_TRUE(times_adjoint(found.rows, basis).cwiseAbs().isIdentity(rounding));
    }
}

TEST(algebra, orthonormalise_rows_keeps_the_span_of_the_first_rows)
{
    const matrix before = gaussian(4, 7, 2, 1);
    matrix after = before;
    orthonormalise_rows(after);
    EXPECT_TRUE(times_adjoint(after, after).isIdentity(rounding));
    EXPECT_TRUE(times_adjoint(before, after).isLowerTriangular(rounding));
}

TEST(algebra, random_matrices_repeat_and_have_unit_power)
{
    for (const int rails : { 1, 2 }) {
        const matrix values = gaussian(100, 100, rails, 3);
        EXPECT_EQ(values, gaussian(100, 100, rails, 3));
        EXPECT_NE(values, gaussian(100, 100, rails, 4));
        EXPECT_NEAR(values.cwiseAbs2().mean(), 1, 0.05);
        EXPECT_EQ(values.imag().isZero(0), rails == 1);
    }
}

} // namespace
} // namespace gr::bca::test
