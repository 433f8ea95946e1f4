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
    // With few outputs, it is cheaper to turn their sums by j than every input.
    constexpr bool turns_sums = Outputs <= 2;
    vec sums[Outputs][Vectors];
    vec across[Outputs][Vectors];
    for (int i = 0; i < Outputs; ++i) {
        for (int u = 0; u < Vectors; ++u) {
            sums[i][u] = repeat(job.offsets[first + i]);
            across[i][u] = zero();
        }
    }
    const auto* weights = reinterpret_cast<const float*>(job.weights + first);
    for (std::ptrdiff_t k = 0; k < job.from.count; ++k, weights += 2 * job.outputs) {
        for (int u = 0; u < Vectors; ++u) {
            const vec y = load_some(job.from.rows[k] + n + u * pairs, Vectors > 1 ? pairs : left);
            const vec turned = turns_sums ? y : times_j(y);
            for (int i = 0; i < Outputs; ++i) {
                sums[i][u] = hn::MulAdd(splat(weights[2 * i]), y, sums[i][u]);
                vec& imaginary = turns_sums ? across[i][u] : sums[i][u];
                imaginary = hn::MulAdd(splat(weights[2 * i + 1]), turned, imaginary);
            }
        }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Outputs; ++i) {
#pragma GCC unroll 4
        for (int u = 0; u < Vectors; ++u) {
            const vec sum = turns_sums ? sums[i][u] + times_j(across[i][u]) : sums[i][u];
            store_some(hn::IfThenElseZero(hn::IsFinite(sum), sum),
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
            // Each sample's lanes become the two parts of its product.
            const vec products =
                hn::OddEven(im[i][j], re[i][j]) + swap_rails(hn::OddEven(re[i][j], im[i][j]));
            sums[j * stride + i] += sum_of_samples(products);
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

std::complex<double> lagged_energy(const sample* z, std::ptrdiff_t length, double* energy)
{
    *energy = 0;
    std::complex<double> sum;
    for (std::ptrdiff_t n = 0; n + 1 < length;) {
        const std::ptrdiff_t end = std::min(n + pass_length, length - 1);
        vec powers[2] = { zero(), zero() };
        vec re[2] = { zero(), zero() };
        vec im[2] = { zero(), zero() };
        const auto add = [&](int chain, std::ptrdiff_t at, std::ptrdiff_t left) HWY_ATTR {
            const vec x = load_some(z + at + 1, left);
            const vec y = load_some(z + at, left);
            powers[chain] = hn::MulAdd(x, x, powers[chain]);
            re[chain] = hn::MulAdd(x, y, re[chain]);
            im[chain] = hn::MulAdd(x, swap_rails(y), im[chain]);
        };
        for (; n + 2 * pairs <= end; n += 2 * pairs) {
            add(0, n, pairs);
            add(1, n + pairs, pairs);
        }
        for (; n < end; n += pairs) {
            add(0, n, end - n);
        }
        n = end;
        *energy += total(powers[0] + powers[1]);
        sum +=
            std::complex<double>(total(re[0] + re[1]), total((im[0] + im[1]) * repeat({ -1, 1 })));
    }
    *energy += length > 0 ? std::norm(z[0]) : 0;
    return sum;
}

double energy(const sample* z, std::ptrdiff_t length)
{
    constexpr int chains = 4;
    double sum = 0;
    for (std::ptrdiff_t n = 0; n < length;) {
        const std::ptrdiff_t end = std::min(n + chains * pass_length, length);
        vec sums[chains] = { zero(), zero(), zero(), zero() };
        for (; n + chains * pairs <= end; n += chains * pairs) {
#pragma GCC unroll 4
            for (int chain = 0; chain < chains; ++chain) {
                const vec x = load(z + n + chain * pairs);
                sums[chain] = hn::MulAdd(x, x, sums[chain]);
            }
        }
        for (; n < end; n += pairs) {
            const vec x = load_some(z + n, end - n);
            sums[0] = hn::MulAdd(x, x, sums[0]);
        }
        sum += total(sums[0] + sums[1] + sums[2] + sums[3]);
    }
    return sum;
}

//! The compiler vectorises this across the chunks.
template <int Chunk>
std::ptrdiff_t
short_chunk_energies(const sample* z, std::ptrdiff_t length, float* HWY_RESTRICT energies)
{
    const auto* rails = reinterpret_cast<const float*>(z);
    for (std::ptrdiff_t k = 0; k < length / Chunk; ++k, rails += std::ptrdiff_t{ 2 } * Chunk) {
        float sum = 0;
        for (int n = 0; n < 2 * Chunk; ++n) {
            sum += rails[n] * rails[n];
        }
        energies[k] = sum;
    }
    return length / Chunk;
}

void chunk_energies(const sample* z, std::ptrdiff_t length, std::ptrdiff_t chunk, float* energies)
{
    std::ptrdiff_t done = 0;
    switch (chunk) {
    case 1:
        done = short_chunk_energies<1>(z, length, energies);
        break;
    case 2:
        done = short_chunk_energies<2>(z, length, energies);
        break;
    case 4:
        done = short_chunk_energies<4>(z, length, energies);
        break;
    default:
        break;
    }
    for (; done * chunk < length; ++done) {
        energies[done] =
            static_cast<float>(energy(z + done * chunk, std::min(chunk, length - done * chunk)));
    }
}

void rotate(const sample* from,
            std::ptrdiff_t length,
            std::complex<double> gain,
            double frequency,
            sample* to)
{
    // Only the phasor in double precision is recursive, so that rounding does not build up.
    constexpr int vectors = 4;
    const std::complex<double> step = std::polar(1.0, frequency);
    std::complex<double> stride = 1;
    sample ramp[pairs];
    for (sample& phasor : ramp) {
        phasor = sample(stride);
        stride *= step;
    }
    vec within[vectors];
    std::complex<double> leap = 1;
    for (vec& phasors : within) {
        phasors = product(repeat(sample(leap)), load(ramp));
        leap *= stride;
    }
    for (std::ptrdiff_t n = 0; n < length; gain *= leap) {
        const vec start = repeat(sample(gain));
        for (int u = 0; u < vectors && n < length; ++u, n += pairs) {
            store_some(product(product(start, within[u]), load_some(from + n, length - n)), to + n,
                       length - n);
        }
    }
}

void blend(sample* z, const sample* other, std::ptrdiff_t length, float first, float step)
{
    const vec places = hn::Floor(hn::Iota(tag, 0) * splat(0.5F));
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        const vec share =
            hn::MulAdd(places + splat(static_cast<float>(n)), splat(step), splat(first));
        const vec x = load_some(z + n, length - n);
        store_some(hn::MulAdd(load_some(other + n, length - n) - x, share, x), z + n, length - n);
    }
}

void shift(const sample* from,
           std::ptrdiff_t length,
           sample offset,
           const float* HWY_RESTRICT weights,
           sample* HWY_RESTRICT to)
{
    const auto* in = reinterpret_cast<const float*>(from);
    auto* out = reinterpret_cast<float*>(to);
    for (std::ptrdiff_t n = 0; n < length; ++n) {
        out[2 * n] = (in[2 * n] - offset.real()) * weights[n];
        out[2 * n + 1] = (in[2 * n + 1] - offset.imag()) * weights[n];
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
HWY_EXPORT(energy);
HWY_EXPORT(lagged_energy);
HWY_EXPORT(blend);
HWY_EXPORT(shift);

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

double energy(const sample* z, std::ptrdiff_t length)
{
    return HWY_DYNAMIC_DISPATCH(energy)(z, length);
}

std::complex<double> lagged_energy(const sample* z, std::ptrdiff_t length, double* energy)
{
    return HWY_DYNAMIC_DISPATCH(lagged_energy)(z, length, energy);
}

void blend(sample* z, const sample* other, std::ptrdiff_t length, float first, float step)
{
    HWY_DYNAMIC_DISPATCH(blend)(z, other, length, first, step);
}

void shift(
    const sample* from, std::ptrdiff_t length, sample offset, const float* weights, sample* to)
{
    HWY_DYNAMIC_DISPATCH(shift)(from, length, offset, weights, to);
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
