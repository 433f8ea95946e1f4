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

//! Takes from some rows of the columns from j on what the columns from `first` to j explain.
template <int Vectors, int Columns>
HWY_INLINE void eliminate_patch(complex* factor,
                                std::ptrdiff_t size,
                                std::ptrdiff_t first,
                                std::ptrdiff_t j,
                                std::ptrdiff_t row)
{
    const hn::ScalableTag<double> doubles;
    const auto at = [&](std::ptrdiff_t column, int u) {
        return reinterpret_cast<double*>(factor + column * size + row + u * entries_a_vector);
    };
    hn::Vec<decltype(doubles)> by_real[Columns][Vectors];
    hn::Vec<decltype(doubles)> by_imaginary[Columns][Vectors];
    for (int c = 0; c < Columns; ++c) {
        for (int u = 0; u < Vectors; ++u) {
            by_real[c][u] = hn::LoadU(doubles, at(j + c, u));
            by_imaginary[c][u] = hn::Zero(doubles);
        }
    }
    for (std::ptrdiff_t k = first; k < j; ++k) {
        for (int c = 0; c < Columns; ++c) {
            const complex& entry = factor[k * size + j + c];
            for (int u = 0; u < Vectors; ++u) {
                const auto earlier = hn::LoadU(doubles, at(k, u));
                by_real[c][u] =
                    hn::NegMulAdd(earlier, hn::Set(doubles, entry.real()), by_real[c][u]);
                by_imaginary[c][u] =
                    hn::MulAdd(earlier, hn::Set(doubles, entry.imag()), by_imaginary[c][u]);
            }
        }
    }
    const auto times_j = hn::OddEven(hn::Set(doubles, 1), hn::Set(doubles, -1));
#pragma GCC unroll 4
    for (int c = 0; c < Columns; ++c) {
#pragma GCC unroll 3
        for (int u = 0; u < Vectors; ++u) {
            hn::StoreU(
                hn::MulAdd(hn::Reverse2(doubles, by_imaginary[c][u]), times_j, by_real[c][u]),
                doubles, at(j + c, u));
        }
    }
}
#endif

//! The same for all rows from j on. It may spoil some above them, which are filled afterwards.
template <int Columns>
void eliminate(complex* factor, std::ptrdiff_t size, std::ptrdiff_t first, std::ptrdiff_t j)
{
    std::ptrdiff_t end = first < j ? size : j;
#if HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64
    for (; end - j > 2 * entries_a_vector && end >= 3 * entries_a_vector;
         end -= 3 * entries_a_vector) {
        eliminate_patch<3, Columns>(factor, size, first, j, end - 3 * entries_a_vector);
    }
    for (; end > j && end >= entries_a_vector; end -= entries_a_vector) {
        eliminate_patch<1, Columns>(factor, size, first, j, end - entries_a_vector);
    }
#endif
    for (std::ptrdiff_t c = j; c < j + Columns && end > j; ++c) {
        for (std::ptrdiff_t k = first; k < j; ++k) {
            subtract(factor + c * size + j, std::conj(factor[k * size + c]), factor + k * size + j,
                     end - j);
        }
    }
}

//! Turns what is left of column j into the factor's.
HWY_INLINE void
finish_column(complex* factor, std::ptrdiff_t size, std::ptrdiff_t j, double diagonal)
{
    complex* column = factor + j * size;
    for (std::ptrdiff_t k = 0; k < j; ++k) {
        column[k] = factor[k * size + j];
    }
    const bool explained = !(column[j].real() > 1e-14 * diagonal);
    const double root =
        std::sqrt(explained ? std::max(diagonal, double{ std::numeric_limits<float>::min() })
                            : column[j].real());
    if (explained) {
        std::fill(column + j + 1, column + size, 0.0);
    } else {
        const double scale = 1 / root;
        std::for_each(column + j + 1, column + size, [=](complex& entry) { entry *= scale; });
    }
    column[j] = root;
}

void factorise(complex* hermitian, std::ptrdiff_t size)
{
    constexpr std::ptrdiff_t small = 5; // up to here, vectors cost more than they save
    for (std::ptrdiff_t j = 0; size <= small && j < size; ++j) {
        complex* column = hermitian + j * size;
        const double diagonal = std::abs(column[j].real());
        for (const complex* earlier = hermitian; earlier != column; earlier += size) {
            for (std::ptrdiff_t i = j; i < size; ++i) {
                column[i] -= earlier[i] * std::conj(earlier[j]);
            }
        }
        finish_column(hermitian, size, j, diagonal);
    }
    // Columns that share each pass over the earlier ones, as many as the registers hold.
    constexpr int panel = lanes == 16 || HWY_ARCH_ARM ? 4 : 2;
    for (std::ptrdiff_t j = 0; size > small && j < size;) {
        const std::ptrdiff_t first = j;
        const std::ptrdiff_t width = j + panel <= size ? panel : 1;
        double diagonals[panel];
        for (std::ptrdiff_t c = 0; c < width; ++c) {
            diagonals[c] = std::abs(hermitian[(j + c) * (size + 1)].real());
        }
        (width == panel ? eliminate<panel> : eliminate<1>)(hermitian, size, 0, j);
        for (; j < first + width; ++j) {
            eliminate<1>(hermitian, size, first, j);
            finish_column(hermitian, size, j, diagonals[j - first]);
        }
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
