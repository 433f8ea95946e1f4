// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/sequence.h"

#include "kernels/targets.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sequence.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

std::complex<double> lagged_product(signal a, signal b, std::size_t lag)
{
    // Samples a float sum: short enough to keep a noise floor 50 dB down.
    constexpr std::size_t tile = 2048;
    std::complex<double> sum;
    const std::size_t overlap = b.padded - std::min(lag, b.padded);
    for (std::size_t begin = 0; begin < overlap; begin += tile) {
        vec re_re = zero();
        vec im_im = zero();
        vec im_re = zero();
        vec re_im = zero();
        for (std::size_t n = begin; n < std::min(begin + tile, overlap); n += lanes) {
            const vec a_re = read(a.re + n + lag);
            const vec a_im = read(a.im + n + lag);
            const vec b_re = read(b.re + n);
            const vec b_im = read(b.im + n);
            re_re = hn::MulAdd(a_re, b_re, re_re);
            im_im = hn::MulAdd(a_im, b_im, im_im);
            im_re = hn::MulAdd(a_im, b_re, im_re);
            re_im = hn::MulAdd(a_re, b_im, re_im);
        }
        sum += std::complex<double>(total(re_re + im_im), total(im_re - re_im));
    }
    return sum;
}

std::complex<double> sum(signal z)
{
    vec re = zero();
    vec im = zero();
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        re += read(z.re + n);
        im += read(z.im + n);
    }
    return { total(re), total(im) };
}

void square(signal z, mutable_signal to)
{
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        const vec re = read(z.re + n);
        const vec im = read(z.im + n);
        write((re - im) * (re + im), to.re + n);
        write((re + re) * im, to.im + n);
    }
}

void squared_modulus(signal z, mutable_signal to)
{
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        write(norm(read(z.re + n), read(z.im + n)), to.re + n);
        write(zero(), to.im + n);
    }
}

void add_scaled(signal a, float gain, signal b, mutable_signal to)
{
    for (std::size_t n = 0; n < a.padded; n += lanes) {
        write(hn::MulAdd(splat(gain), read(b.re + n), read(a.re + n)), to.re + n);
        write(hn::MulAdd(splat(gain), read(b.im + n), read(a.im + n)), to.im + n);
    }
}

void taper(signal z, std::size_t length, float ramp, mutable_signal to)
{
    const vec last = splat(static_cast<float>(length) - 1);
    vec time = hn::Iota(tag, 0);
    for (std::size_t n = 0; n < z.padded; n += lanes, time += splat(lanes)) {
        const vec depth = (hn::Min(time, last - time) + splat(1)) * splat(1 / ramp);
        const vec x = hn::Min(hn::Max(depth, zero()), splat(1));
        const vec smoothstep = x * x * (splat(3) - x - x);
        write(read(z.re + n) * smoothstep, to.re + n);
        write(read(z.im + n) * smoothstep, to.im + n);
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(lagged_product);
HWY_EXPORT(sum);
HWY_EXPORT(square);
HWY_EXPORT(squared_modulus);
HWY_EXPORT(add_scaled);
HWY_EXPORT(taper);

std::complex<double> lagged_product(signal a, signal b, std::size_t lag)
{
    return HWY_DYNAMIC_DISPATCH(lagged_product)(a, b, lag);
}

std::complex<double> sum(signal z) { return HWY_DYNAMIC_DISPATCH(sum)(z); }

void square(signal z, mutable_signal to) { HWY_DYNAMIC_DISPATCH(square)(z, to); }

void squared_modulus(signal z, mutable_signal to) { HWY_DYNAMIC_DISPATCH(squared_modulus)(z, to); }

void add_scaled(signal a, float gain, signal b, mutable_signal to)
{
    HWY_DYNAMIC_DISPATCH(add_scaled)(a, gain, b, to);
}

void taper(signal z, std::size_t length, float ramp, mutable_signal to)
{
    HWY_DYNAMIC_DISPATCH(taper)(z, length, ramp, to);
}

} // namespace gr::bca::kernels
#endif
