// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/triangular.h"

#include "kernels/targets.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/triangular.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

using complex = std::complex<double>;

//! y -= factor * x
HWY_INLINE void subtract(complex* y, complex factor, const complex* x, std::ptrdiff_t length)
{
    std::ptrdiff_t n = 0;
#if HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64
    const hn::ScalableTag<double> doubles;
    constexpr std::ptrdiff_t step = hn::MaxLanes(doubles) / 2;
    const auto real = hn::Set(doubles, factor.real());
    const auto imaginary =
        hn::OddEven(hn::Set(doubles, factor.imag()), hn::Set(doubles, -factor.imag()));
    for (; n + step <= length; n += step) {
        auto* to = reinterpret_cast<double*>(y + n);
        const auto from = hn::LoadU(doubles, reinterpret_cast<const double*>(x + n));
        hn::StoreU(hn::NegMulAdd(hn::Reverse2(doubles, from), imaginary,
                                 hn::NegMulAdd(from, real, hn::LoadU(doubles, to))),
                   doubles, to);
    }
#endif
    for (; n < length; ++n) {
        y[n] -= factor * x[n];
    }
}

#if HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64
constexpr std::ptrdiff_t entries_a_vector = hn::MaxLanes(hn::ScalableTag<double>()) / 2;

//! Takes from some rows of column j what the earlier columns explain.
template <int Vectors>
HWY_INLINE void
eliminate(complex* factor, std::ptrdiff_t size, std::ptrdiff_t j, std::ptrdiff_t row)
{
    const hn::ScalableTag<double> doubles;
    const auto at = [&](std::ptrdiff_t column, int u) {
        return reinterpret_cast<double*>(factor + column * size + row + u * entries_a_vector);
    };
    hn::Vec<decltype(doubles)> by_real[Vectors];
    hn::Vec<decltype(doubles)> by_imaginary[Vectors];
    for (int u = 0; u < Vectors; ++u) {
        by_real[u] = hn::LoadU(doubles, at(j, u));
        by_imaginary[u] = hn::Zero(doubles);
    }
    for (std::ptrdiff_t k = 0; k < j; ++k) {
        const complex& entry = factor[k * size + j];
        for (int u = 0; u < Vectors; ++u) {
            const auto earlier = hn::LoadU(doubles, at(k, u));
            by_real[u] = hn::NegMulAdd(earlier, hn::Set(doubles, entry.real()), by_real[u]);
            by_imaginary[u] = hn::MulAdd(earlier, hn::Set(doubles, entry.imag()), by_imaginary[u]);
        }
    }
    const auto times_j = hn::OddEven(hn::Set(doubles, 1), hn::Set(doubles, -1));
    for (int u = 0; u < Vectors; ++u) {
        hn::StoreU(hn::MulAdd(hn::Reverse2(doubles, by_imaginary[u]), times_j, by_real[u]), doubles,
                   at(j, u));
    }
}
#endif

void factorise(complex* hermitian, std::ptrdiff_t size)
{
    for (std::ptrdiff_t j = 0; j < size; ++j) {
        complex* column = hermitian + j * size;
        const double diagonal = std::abs(column[j].real());
        std::ptrdiff_t end = size;
#if HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64
        // The last vector may reach above the diagonal, which is filled afterwards.
        for (; end - j > 2 * entries_a_vector && end >= 4 * entries_a_vector;
             end -= 4 * entries_a_vector) {
            eliminate<4>(hermitian, size, j, end - 4 * entries_a_vector);
        }
        for (; end > j && end >= entries_a_vector; end -= entries_a_vector) {
            eliminate<1>(hermitian, size, j, end - entries_a_vector);
        }
#endif
        for (std::ptrdiff_t k = 0; k < j; ++k) {
            const complex* earlier = hermitian + k * size;
            column[k] = earlier[j];
            subtract(column + j, std::conj(earlier[j]), earlier + j, end - j);
        }
        const bool explained = !(column[j].real() > 1e-14 * diagonal);
        const double root =
            std::sqrt(explained ? std::max(diagonal, double{ std::numeric_limits<float>::min() })
                                : column[j].real());
        const double scale = 1 / root;
        for (std::ptrdiff_t i = j + 1; i < size; ++i) {
            column[i] = explained ? 0 : column[i] * scale;
        }
        column[j] = root;
    }
}

void substitute(square_view factor, bool transposed, complex* x, std::ptrdiff_t length)
{
    for (std::ptrdiff_t step = 0; step < length; ++step) {
        const std::ptrdiff_t j = transposed ? length - 1 - step : step;
        const complex* column = factor.data + j * factor.size;
        x[j] /= column[j].real();
        if (x[j] != 0.0) {
            const std::ptrdiff_t first = transposed ? 0 : j + 1;
            subtract(x + first, x[j], column + first, length - 1 - step);
        }
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(factorise);
HWY_EXPORT(substitute);

void factorise(std::complex<double>* hermitian, std::ptrdiff_t size)
{
    HWY_DYNAMIC_DISPATCH(factorise)(hermitian, size);
}

void substitute(square_view factor, bool transposed, std::complex<double>* x, std::ptrdiff_t length)
{
    HWY_DYNAMIC_DISPATCH(substitute)(factor, transposed, x, length);
}

} // namespace gr::bca::kernels
#endif
