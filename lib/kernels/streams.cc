// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/streams.h"

#include "kernels/targets.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/streams.cc"
#include <hwy/foreach_target.h>

#include "kernels/interleaved-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

// Accumulators take half of the vector registers: AVX-512 and NEON have 32, the others 16.
constexpr int width = (lanes == 16 || HWY_ARCH_ARM) ? 4 : 2;
// Samples a pass: many streams of them fit a level-2 cache, and float sums stay accurate.
constexpr std::ptrdiff_t pass_length = 1024;

struct combination {
    streams from;
    const sample* weights;
    const sample* offsets;
    std::ptrdiff_t outputs;
    sample* const* to;
};

//! Outputs from `first`, and Vectors vectors from sample n. A lone vector may have fewer samples.
template <int Outputs, int Vectors>
HWY_INLINE void
combine_patch(const combination& job, std::ptrdiff_t first, std::ptrdiff_t n, std::ptrdiff_t left)
{
    vec sums[Outputs][Vectors];
    for (int i = 0; i < Outputs; ++i) {
        for (int u = 0; u < Vectors; ++u) {
            sums[i][u] = repeat(job.offsets[first + i]);
        }
    }
    const auto* weights = reinterpret_cast<const float*>(job.weights + first);
    for (std::ptrdiff_t k = 0; k < job.from.count; ++k, weights += 2 * job.outputs) {
        for (int u = 0; u < Vectors; ++u) {
            const vec y = load_some(job.from.rows[k] + n + u * pairs, Vectors > 1 ? pairs : left);
            const vec turned = times_j(y);
            for (int i = 0; i < Outputs; ++i) {
                sums[i][u] = hn::MulAdd(splat(weights[2 * i + 1]), turned,
                                        hn::MulAdd(splat(weights[2 * i]), y, sums[i][u]));
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Outputs; ++i) {
#pragma GCC unroll 4
        for (int u = 0; u < Vectors; ++u) {
            store_some(hn::IfThenElseZero(hn::IsFinite(sums[i][u]), sums[i][u]),
                       job.to[first + i] + n + u * pairs, Vectors > 1 ? pairs : left);
        }
    }
}

template <int Outputs>
void combine_group(const combination job,
                   std::ptrdiff_t first,
                   std::ptrdiff_t n,
                   std::ptrdiff_t end)
{
    for (; n + width * pairs <= end; n += width * pairs) {
        combine_patch<Outputs, width>(job, first, n, pairs);
    }
    for (; n < end; n += pairs) {
        combine_patch<Outputs, 1>(job, first, n, end - n);
    }
}

void combine(streams from,
             const sample* weights,
             const sample* offsets,
             std::ptrdiff_t outputs,
             std::ptrdiff_t length,
             sample* const* to)
{
    const combination job{ from, weights, offsets, outputs, to };
    constexpr decltype(&combine_group<1>) groups[] = { combine_group<1>, combine_group<2>,
                                                       combine_group<3>, combine_group<4> };
    for (std::ptrdiff_t n = 0; n < length; n += pass_length) {
        for (std::ptrdiff_t first = 0; first < job.outputs; first += 4) {
            groups[std::min<std::ptrdiff_t>(job.outputs - first, 4) - 1](
                job, first, n, std::min(n + pass_length, length));
        }
    }
}

//! Adds the sums over samples begin to end of Rows streams of a with Columns streams of b.
template <int Rows, int Columns>
void correlate_patch(const sample* const* a,
                     const sample* const* b,
                     std::ptrdiff_t begin,
                     std::ptrdiff_t end,
                     std::complex<double>* sums,
                     std::ptrdiff_t stride)
{
    vec re[Rows][Columns];
    vec im[Rows][Columns];
    for (int i = 0; i < Rows; ++i) {
        for (int j = 0; j < Columns; ++j) {
            re[i][j] = im[i][j] = zero();
        }
    }
    const auto add = [&](std::ptrdiff_t n, std::ptrdiff_t left) HWY_ATTR {
        vec right[Columns];
        vec turned[Columns];
        for (int j = 0; j < Columns; ++j) {
            right[j] = load_some(b[j] + n, left);
            turned[j] = times_j(right[j]);
        }
        for (int i = 0; i < Rows; ++i) {
            const vec x = load_some(a[i] + n, left);
            for (int j = 0; j < Columns; ++j) {
                re[i][j] = hn::MulAdd(x, right[j], re[i][j]);
                im[i][j] = hn::MulAdd(x, turned[j], im[i][j]);
            }
        }
    };
    const std::ptrdiff_t tail = (end - begin) % pairs;
    if (tail > 0) {
        add(end - tail, tail);
    }
    for (std::ptrdiff_t n = begin; n < end - tail; n += pairs) {
        add(n, pairs);
    }
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
#pragma GCC unroll 2
        for (int j = 0; j < Columns; ++j) {
            sums[j * stride + i] += std::complex<double>(total(re[i][j]), total(im[i][j]));
        }
    }
}

void cross_correlate(
    streams a, streams b, std::ptrdiff_t length, bool lower, std::complex<double>* sums)
{
    constexpr decltype(&correlate_patch<1, 1>) patches[3][2] = {
        { correlate_patch<1, 1>, correlate_patch<1, 2> },
        { correlate_patch<2, 1>, correlate_patch<2, 2> },
        { correlate_patch<width, 1>, correlate_patch<width, 2> },
    };
    std::fill_n(sums, a.count * b.count, 0.0);
    for (std::ptrdiff_t n = 0; n < length; n += pass_length) {
        for (std::ptrdiff_t j = 0; j < b.count; j += 2) {
            for (std::ptrdiff_t i = lower ? j : 0; i < a.count;) {
                const int size = a.count - i >= width ? 2 : a.count - i >= 2 ? 1 : 0;
                patches[size][j + 1 < b.count ? 1 : 0](a.rows + i, b.rows + j, n,
                                                       std::min(n + pass_length, length),
                                                       sums + j * a.count + i, a.count);
                i += size == 2 ? width : size + 1;
            }
        }
    }
}

std::complex<double> inner(const sample* a, const sample* b, std::ptrdiff_t length)
{
    constexpr int chains = 4; // they hide the latency of a multiply-add
    std::complex<double> sum;
    for (std::ptrdiff_t n = 0; n < length;) {
        const std::ptrdiff_t end = std::min(n + chains * pass_length, length);
        vec re[chains] = { zero(), zero(), zero(), zero() };
        vec im[chains] = { zero(), zero(), zero(), zero() };
        const auto add = [&](int chain, std::ptrdiff_t at, std::ptrdiff_t left) HWY_ATTR {
            const vec x = load_some(a + at, left);
            const vec y = load_some(b + at, left);
            re[chain] = hn::MulAdd(x, y, re[chain]);
            im[chain] = hn::MulAdd(x, swap_rails(y), im[chain]);
        };
        for (; n + chains * pairs <= end; n += chains * pairs) {
#pragma GCC unroll 4
            for (int chain = 0; chain < chains; ++chain) {
                add(chain, n + chain * pairs, pairs);
            }
        }
        for (; n < end; n += pairs) {
            add(0, n, end - n);
        }
        sum += std::complex<double>(total(re[0] + re[1] + re[2] + re[3]),
                                    total((im[0] + im[1] + im[2] + im[3]) * repeat({ -1, 1 })));
    }
    return sum;
}

HWY_INLINE auto is_nonzero(vec z) { return hn::Abs(z) + hn::Abs(swap_rails(z)) > zero(); }

std::ptrdiff_t count_nonzero(const sample* z, std::ptrdiff_t length)
{
    std::size_t rails = 0;
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        rails += hn::CountTrue(tag, is_nonzero(load_some(z + n, length - n)));
    }
    return static_cast<std::ptrdiff_t>(rails / 2);
}

void weigh(sample* z, const float* weights, std::ptrdiff_t length)
{
    auto* rails = reinterpret_cast<float*>(z);
    for (std::ptrdiff_t n = 0; n < length; ++n) {
        rails[2 * n] *= weights[n];
        rails[2 * n + 1] *= weights[n];
    }
}

void keep_known(sample* z, const sample* known, std::ptrdiff_t length)
{
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        const auto kept = is_nonzero(load_some(known + n, length - n));
        store_some(hn::IfThenElseZero(kept, load_some(z + n, length - n)), z + n, length - n);
    }
}

void chunk_energies(const sample* z, std::ptrdiff_t length, std::ptrdiff_t chunk, float* energies)
{
    for (std::ptrdiff_t n = 0; n < length;) {
        const std::ptrdiff_t end = std::min(n + chunk, length);
        vec sum = zero();
        for (; n + 2 * pairs <= end; n += 2 * pairs) {
            sum += norm(load(z + n), load(z + n + pairs));
        }
        for (; n < end; n += pairs) {
            const vec x = load_some(z + n, end - n);
            sum = hn::MulAdd(x, x, sum);
        }
        *energies++ = static_cast<float>(total(sum));
        n = end;
    }
}

void rotate(const sample* from,
            std::ptrdiff_t length,
            std::complex<double> gain,
            double frequency,
            sample* to)
{
    // Only the phasor in double precision is recursive, so that rounding does not build up.
    const std::complex<double> step = std::polar(1.0, frequency);
    std::complex<double> stride = 1;
    sample ramp[pairs];
    for (sample& phasor : ramp) {
        phasor = sample(stride);
        stride *= step;
    }
    const vec within = load(ramp);
    for (std::ptrdiff_t n = 0; n < length; n += pairs, gain *= stride) {
        const vec phasors = product(repeat(sample(gain)), within);
        store_some(product(phasors, load_some(from + n, length - n)), to + n, length - n);
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(combine);
HWY_EXPORT(cross_correlate);
HWY_EXPORT(inner);
HWY_EXPORT(count_nonzero);
HWY_EXPORT(weigh);
HWY_EXPORT(keep_known);
HWY_EXPORT(chunk_energies);
HWY_EXPORT(rotate);

void combine(streams from,
             const sample* weights,
             const sample* offsets,
             std::ptrdiff_t outputs,
             std::ptrdiff_t length,
             sample* const* to)
{
    HWY_DYNAMIC_DISPATCH(combine)(from, weights, offsets, outputs, length, to);
}

void cross_correlate(
    streams a, streams b, std::ptrdiff_t length, bool lower, std::complex<double>* sums)
{
    HWY_DYNAMIC_DISPATCH(cross_correlate)(a, b, length, lower, sums);
}

std::complex<double> inner(const sample* a, const sample* b, std::ptrdiff_t length)
{
    return HWY_DYNAMIC_DISPATCH(inner)(a, b, length);
}

std::ptrdiff_t count_nonzero(const sample* z, std::ptrdiff_t length)
{
    return HWY_DYNAMIC_DISPATCH(count_nonzero)(z, length);
}

void weigh(sample* z, const float* weights, std::ptrdiff_t length)
{
    HWY_DYNAMIC_DISPATCH(weigh)(z, weights, length);
}

void keep_known(sample* z, const sample* known, std::ptrdiff_t length)
{
    HWY_DYNAMIC_DISPATCH(keep_known)(z, known, length);
}

void chunk_energies(const sample* z, std::ptrdiff_t length, std::ptrdiff_t chunk, float* energies)
{
    HWY_DYNAMIC_DISPATCH(chunk_energies)(z, length, chunk, energies);
}

void rotate(const sample* from,
            std::ptrdiff_t length,
            std::complex<double> gain,
            double frequency,
            sample* to)
{
    HWY_DYNAMIC_DISPATCH(rotate)(from, length, gain, frequency, to);
}

} // namespace gr::bca::kernels
#endif
