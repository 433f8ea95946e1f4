// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/algebra.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {

//! The norm of the difference over that of `expected`.
inline double relative_error(const matrix& found, const matrix& expected)
{
    if (found.rows() != expected.rows() || found.cols() != expected.cols()) {
        return HUGE_VAL;
    }
    return (found - expected).norm() / expected.norm();
}

//! The mean of a b^H over the columns.
inline matrix mean_product(const matrix& a, const matrix& b)
{
    return a.lazyProduct(b.adjoint()) / static_cast<double>(a.cols());
}

//! Independent unit Gaussians, which differ with each draw and each seed.
inline matrix gaussians(int rows, int columns, unsigned draw = 0)
{
    return random_matrix(rows, columns, 2, static_cast<unsigned>(10'000 * seed() + draw));
}

} // namespace gr::bca::test
