// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/dense.h"

#include "kernels/targets.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

using complex = std::complex<double>;

//! The right-hand factor: entry (k, j) is data[k * down + j * across], conjugated if sign is -1.
struct right_factor {
    const complex* data;
    std::ptrdiff_t down;
    std::ptrdiff_t across;
    double sign;
};

#if HWY_TARGET == HWY_SCALAR || !HWY_HAVE_FLOAT64
constexpr std::ptrdiff_t widest = 1;

//! A vector here cannot hold one complex number.
template <int Rows, int Columns>
HWY_INLINE void multiply_patch(dense_view a, right_factor b, complex* product)
{
    for (int j = 0; j < Columns; ++j) {
        complex sum;
        for (std::ptrdiff_t k = 0; k < a.columns; ++k) {
            const complex entry = b.data[k * b.down + j * b.across];
            sum += a.data[k * a.stride] * complex(entry.real(), b.sign * entry.imag());
        }
        product[j * a.rows] = sum;
    }
}
#else
constexpr std::ptrdiff_t widest = hn::MaxLanes(hn::ScalableTag<double>()) / 2;

template <int Rows, int Columns>
HWY_INLINE void multiply_patch(dense_view a, right_factor b, complex* product)
{
    const hn::FixedTag<double, 2 * Rows> pairs;
    using pair_vec = hn::Vec<decltype(pairs)>;
    pair_vec by_real[Columns];
    pair_vec by_imaginary[Columns];
    for (int j = 0; j < Columns; ++j) {
        by_real[j] = by_imaginary[j] = hn::Zero(pairs);
    }
    for (std::ptrdiff_t k = 0; k < a.columns; ++k) {
        const pair_vec column =
            hn::LoadU(pairs, reinterpret_cast<const double*>(a.data + k * a.stride));
        for (int j = 0; j < Columns; ++j) {
            const complex& entry = b.data[k * b.down + j * b.across];
            by_real[j] = hn::MulAdd(column, hn::Set(pairs, entry.real()), by_real[j]);
            by_imaginary[j] = hn::MulAdd(column, hn::Set(pairs, entry.imag()), by_imaginary[j]);
        }
    }
    const pair_vec times_j = hn::OddEven(hn::Set(pairs, b.sign), hn::Set(pairs, -b.sign));
    for (int j = 0; j < Columns; ++j) {
        hn::StoreU(hn::MulAdd(hn::Reverse2(pairs, by_imaginary[j]), times_j, by_real[j]), pairs,
                   reinterpret_cast<double*>(product + j * a.rows));
    }
}
#endif

//! The rows from `row` on, Rows at a time and then in narrower vectors.
template <int Rows, int Columns>
HWY_INLINE void multiply_columns(dense_view a, right_factor b, std::ptrdiff_t row, complex* product)
{
    for (; row + Rows <= a.rows; row += Rows) {
        multiply_patch<Rows, Columns>({ a.data + row, a.rows, a.columns, a.stride }, b,
                                      product + row);
    }
    if constexpr (Rows > 1) {
        multiply_columns<Rows / 2, Columns>(a, b, row, product);
    }
}

void multiply(dense_view a, dense_view b, bool adjoint, complex* product)
{
    constexpr int group = 4; // eight sums hide the latency of a multiply-add
    right_factor factor =
        adjoint ? right_factor{ b.data, b.stride, 1, -1 } : right_factor{ b.data, 1, b.stride, 1 };
    std::ptrdiff_t left = adjoint ? b.rows : b.columns;
    for (; left >= group;
         left -= group, factor.data += group * factor.across, product += group * a.rows) {
        multiply_columns<widest, group>(a, factor, 0, product);
    }
    for (; left > 0; --left, factor.data += factor.across, product += a.rows) {
        multiply_columns<widest, 1>(a, factor, 0, product);
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(multiply);

void multiply(dense_view a, dense_view b, bool adjoint, std::complex<double>* product)
{
    if (a.rows > 0 && a.columns > 0) {
        HWY_DYNAMIC_DISPATCH(multiply)(a, b, adjoint, product);
    } else {
        std::fill_n(product, a.rows * (adjoint ? b.rows : b.columns), 0.0);
    }
}

} // namespace gr::bca::kernels
#endif
