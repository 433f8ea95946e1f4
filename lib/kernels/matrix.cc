// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/matrix.h"

#include "kernels/targets.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matrix.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

// Samples a pass: 64 rows of them fit a level-2 cache, and float sums over them stay accurate.
constexpr std::size_t tile = 2048;
// Accumulators take half of the vector registers: AVX-512 and NEON have 32, the others 16.
constexpr int unroll = (lanes == 16 || HWY_ARCH_ARM) ? 2 : 1;
constexpr int group = 4;
// Streams come from, and go to, another core's cache. The processor's own prefetcher stops at
// each page and starts slowly; 2 KiB ahead covers the latency.
constexpr std::size_t prefetch_samples = 256;

//! Asks for the cache lines of one vector of samples, some way after `n`.
template <int ForWriting>
HWY_INLINE void prefetch(const sample* stream, std::size_t n, std::size_t length)
{
    constexpr std::size_t line = 8;
    for (std::size_t k = 0; k < lanes; k += line) {
        __builtin_prefetch(stream + std::min(n + k + prefetch_samples, length), ForWriting);
    }
}

std::complex<double> deinterleave(
    const sample* from, std::size_t length, sample origin, const float* kept, mutable_signal to)
{
    const vec origin_re = splat(origin.real());
    const vec origin_im = splat(origin.imag());
    vec sum_re = zero();
    vec sum_im = zero();
    for (std::size_t n = 0; n < to.padded; n += lanes) {
        vec re;
        vec im;
        if (HWY_LIKELY(n + lanes <= length)) {
            prefetch<0>(from, n, length);
            hn::LoadInterleaved2(tag, reinterpret_cast<const float*>(from + n), re, im);
        } else {
            std::array<sample, lanes> tail{};
            std::copy(from + std::min(n, length), from + length, tail.begin());
            hn::LoadInterleaved2(tag, reinterpret_cast<const float*>(tail.data()), re, im);
        }
        const mask keep = read(kept + n) > zero();
        re = hn::IfThenElseZero(keep, re - origin_re);
        im = hn::IfThenElseZero(keep, im - origin_im);
        write(re, to.re + n);
        write(im, to.im + n);
        sum_re += re;
        sum_im += im;
    }
    return { total(sum_re), total(sum_im) };
}

struct planar_sink {
    planar& to;
    const float* kept;

    HWY_INLINE void put(int output, std::size_t n, vec re, vec im) const
    {
        const vec keep = read(kept + n);
        const mutable_signal row = to.mutable_row(output);
        write(re * keep, row.re + n);
        write(im * keep, row.im + n);
    }
};

struct stream_sink {
    sample* const* to;
    std::size_t length;

    HWY_INLINE void put(int output, std::size_t n, vec re, vec im) const
    {
        const mask finite = hn::IsFinite(re + im);
        re = hn::IfThenElseZero(finite, re);
        im = hn::IfThenElseZero(finite, im);
        if (HWY_LIKELY(n + lanes <= length)) {
            prefetch<1>(to[output], n, length);
            hn::StoreInterleaved2(re, im, tag, reinterpret_cast<float*>(to[output] + n));
        } else if (n < length) {
            std::array<sample, lanes> tail;
            hn::StoreInterleaved2(re, im, tag, reinterpret_cast<float*>(tail.data()));
            std::copy_n(tail.begin(), length - n, to[output] + n);
        }
    }
};

void interleave(signal from, std::size_t length, sample* to)
{
    const stream_sink sink{ &to, length };
    for (std::size_t n = 0; n < length; n += lanes) {
        sink.put(0, n, read(from.re + n), read(from.im + n));
    }
}

//! Outputs first to first + Outputs, samples begin to end, with every sum held in a register.
template <int Outputs, typename Sink>
void mix_group(const affine_map& map,
               int first,
               const planar& from,
               std::size_t begin,
               std::size_t end,
               const Sink& sink)
{
    const int inputs = from.rows();
    float weights[max_rows][Outputs][2];
    float offsets[Outputs][2];
    for (int i = 0; i < Outputs; ++i) {
        for (int k = 0; k < inputs; ++k) {
            weights[k][i][0] = static_cast<float>(map.weights[k * map.outputs + first + i].real());
            weights[k][i][1] = static_cast<float>(map.weights[k * map.outputs + first + i].imag());
        }
        offsets[i][0] = static_cast<float>(map.offsets[first + i].real());
        offsets[i][1] = static_cast<float>(map.offsets[first + i].imag());
    }
    const signal top = from.row(0);
    const std::ptrdiff_t stride = top.im - top.re;

    for (std::size_t n = begin; n < end; n += unroll * lanes) {
        vec re[Outputs][unroll];
        vec im[Outputs][unroll];
        for (int i = 0; i < Outputs; ++i) {
            for (int u = 0; u < unroll; ++u) {
                re[i][u] = splat(offsets[i][0]);
                im[i][u] = splat(offsets[i][1]);
            }
        }
        const float* input = top.re + n;
        for (int k = 0; k < inputs; ++k, input += 2 * stride) {
            for (int u = 0; u < unroll; ++u) {
                const vec y_re = read(input + u * lanes);
                const vec y_im = read(input + u * lanes + stride);
                for (int i = 0; i < Outputs; ++i) {
                    const vec w_re = splat(weights[k][i][0]);
                    const vec w_im = splat(weights[k][i][1]);
                    re[i][u] = hn::NegMulAdd(w_im, y_im, hn::MulAdd(w_re, y_re, re[i][u]));
                    im[i][u] = hn::MulAdd(w_im, y_re, hn::MulAdd(w_re, y_im, im[i][u]));
                }
            }
        }
#pragma GCC unroll 4
        for (int i = 0; i < Outputs; ++i) {
#pragma GCC unroll 2
            for (int u = 0; u < unroll; ++u) {
                sink.put(first + i, n + u * lanes, re[i][u], im[i][u]);
            }
        }
    }
}

template <typename Sink>
void mix_all(const affine_map& map, const planar& from, const Sink& sink)
{
    for (std::size_t begin = 0; begin < from.padded(); begin += tile) {
        const std::size_t end = std::min(begin + tile, from.padded());
        int first = 0;
        for (; first + group <= map.outputs; first += group) {
            mix_group<group>(map, first, from, begin, end, sink);
        }
        if (first + 3 == map.outputs) {
            mix_group<3>(map, first, from, begin, end, sink);
        } else if (first + 2 == map.outputs) {
            mix_group<2>(map, first, from, begin, end, sink);
        } else if (first < map.outputs) {
            mix_group<1>(map, first, from, begin, end, sink);
        }
    }
}

void mix(const affine_map& map, const planar& from, const float* kept, planar& to)
{
    mix_all(map, from, planar_sink{ to, kept });
}

void mix_to_streams(const affine_map& map, const planar& from, sample* const* to)
{
    mix_all(map, from, stream_sink{ to, from.length() });
}

struct correlation_pass {
    const planar& a;
    const planar& b;
    std::size_t begin;
    std::size_t end;
    std::complex<double>* sums;
    std::size_t stride;
};

//! Adds to the Rows by Columns patch of sums whose corner is (row, column).
template <int Rows, int Columns>
void correlate_patch(const correlation_pass& pass, int row, int column)
{
    signal a[Rows];
    signal b[Columns];
    vec re[Rows][Columns];
    vec im[Rows][Columns];
    for (int i = 0; i < Rows; ++i) {
        a[i] = pass.a.row(row + i);
        for (int j = 0; j < Columns; ++j) {
            b[j] = pass.b.row(column + j);
            re[i][j] = im[i][j] = zero();
        }
    }
    for (std::size_t n = pass.begin; n < pass.end; n += lanes) {
        for (int i = 0; i < Rows; ++i) {
            const vec a_re = read(a[i].re + n);
            const vec a_im = read(a[i].im + n);
            for (int j = 0; j < Columns; ++j) {
                const vec b_re = read(b[j].re + n);
                const vec b_im = read(b[j].im + n);
                re[i][j] = hn::MulAdd(a_im, b_im, hn::MulAdd(a_re, b_re, re[i][j]));
                im[i][j] = hn::NegMulAdd(a_re, b_im, hn::MulAdd(a_im, b_re, im[i][j]));
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 2
        for (int j = 0; j < Columns; ++j) {
            pass.sums[(column + j) * pass.stride + row + i] +=
                std::complex<double>(total(re[i][j]), total(im[i][j]));
        }
    }
}

template <int Columns>
void correlate_columns(const correlation_pass& pass, int row, int column)
{
    for (; row + 2 * unroll <= pass.a.rows(); row += 2 * unroll) {
        correlate_patch<2 * unroll, Columns>(pass, row, column);
    }
    if (unroll == 2 && row + 3 == pass.a.rows()) {
        correlate_patch<3, Columns>(pass, row, column);
        return;
    }
    for (; row + 2 <= pass.a.rows(); row += 2) {
        correlate_patch<2, Columns>(pass, row, column);
    }
    if (row < pass.a.rows()) {
        correlate_patch<1, Columns>(pass, row, column);
    }
}

//! With `lower`, the sums above the diagonal are not all formed.
void correlate(const planar& a,
               const planar& b,
               stretch part,
               std::complex<double>* sums,
               std::size_t stride,
               bool lower)
{
    for (int column = 0; column < b.rows(); ++column) {
        std::fill_n(sums + column * stride, a.rows(), 0.0);
    }
    for (std::size_t begin = part.begin; begin < part.end; begin += tile) {
        const correlation_pass pass{ a, b, begin, std::min(begin + tile, part.end), sums, stride };
        int column = 0;
        for (; column + 2 <= b.rows(); column += 2) {
            correlate_columns<2>(pass, lower ? column : 0, column);
        }
        if (column < b.rows()) {
            correlate_columns<1>(pass, lower ? column : 0, column);
        }
    }
}

void column_energy(const planar& a, float* energy)
{
    std::fill_n(energy, a.padded(), 0.0F);
    for (int i = 0; i < a.rows(); ++i) {
        const signal row = a.row(i);
        for (std::size_t n = 0; n < row.padded; n += lanes) {
            write(add_norm(read(energy + n), read(row.re + n), read(row.im + n)), energy + n);
        }
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(deinterleave);
HWY_EXPORT(interleave);
HWY_EXPORT(mix);
HWY_EXPORT(mix_to_streams);
HWY_EXPORT(correlate);
HWY_EXPORT(column_energy);

std::complex<double> deinterleave(
    const sample* from, std::size_t length, sample origin, const float* kept, mutable_signal to)
{
    return HWY_DYNAMIC_DISPATCH(deinterleave)(from, length, origin, kept, to);
}

void interleave(signal from, std::size_t length, sample* to)
{
    HWY_DYNAMIC_DISPATCH(interleave)(from, length, to);
}

void mix(const affine_map& map, const planar& from, const float* kept, planar& to)
{
    HWY_DYNAMIC_DISPATCH(mix)(map, from, kept, to);
}

void mix_to_streams(const affine_map& map, const planar& from, sample* const* to)
{
    HWY_DYNAMIC_DISPATCH(mix_to_streams)(map, from, to);
}

void correlate(const planar& a, const planar& b, std::complex<double>* sums, std::size_t stride)
{
    HWY_DYNAMIC_DISPATCH(correlate)(a, b, { 0, a.padded() }, sums, stride, false);
}

void autocorrelate(const planar& a, stretch part, std::complex<double>* sums, std::size_t stride)
{
    HWY_DYNAMIC_DISPATCH(correlate)(a, a, part, sums, stride, true);
    for (int j = 0; j < a.rows(); ++j) {
        sums[j * stride + j].imag(0);
        for (int i = 0; i < j; ++i) {
            sums[j * stride + i] = std::conj(sums[i * stride + j]);
        }
    }
}

void column_energy(const planar& a, float* energy)
{
    HWY_DYNAMIC_DISPATCH(column_energy)(a, energy);
}

} // namespace gr::bca::kernels
#endif
