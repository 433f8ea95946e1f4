// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/dense.h"

#include "fixture.h"

namespace gr::bca::kernels {
namespace {

series plain_product(dense_view a, dense_view b, bool adjoint)
{
    series product;
    for (std::ptrdiff_t j = 0; j < (adjoint ? b.rows : b.columns); ++j) {
        for (std::ptrdiff_t i = 0; i < a.rows; ++i) {
            complex sum;
            for (std::ptrdiff_t k = 0; k < a.columns; ++k) {
                sum += a.data[k * a.stride + i] *
                       (adjoint ? std::conj(b.data[k * b.stride + j]) : b.data[j * b.stride + k]);
            }
            product.push_back(sum);
        }
    }
    return product;
}

TEST_P(kernel, multiply)
{
    constexpr std::ptrdiff_t stride = 19;
    const series left = random_series(stride * stride);
    const series right = random_series(stride * stride);
    for (const std::ptrdiff_t rows : { 0, 1, 2, 3, 7, 8, 17 }) {
        for (const std::ptrdiff_t inner : { 0, 1, 6 }) {
            for (const std::ptrdiff_t columns : { 1, 4, 9 }) {
                for (const bool adjoint : { false, true }) {
                    const dense_view a{ left.data(), rows, inner, stride };
                    const dense_view b{ right.data(), adjoint ? columns : inner,
                                        adjoint ? inner : columns, stride };
                    const series expected = plain_product(a, b, adjoint);
                    series found(expected.size(), NAN);
                    multiply(a, b, adjoint, found.data());
                    for (std::size_t k = 0; k < found.size(); ++k) {
                        ASSERT_LT(std::abs(found[k] - expected[k]), 1e-12)
                            << rows << " " << inner << " " << columns;
                    }
                }
            }
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
