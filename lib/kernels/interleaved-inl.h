// SPDX-License-Identifier: GPL-3.0-or-later

// Vectors of complex samples with their rails side by side. The guard is as in simd-inl.h.
#if defined(BCA_KERNELS_INTERLEAVED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BCA_KERNELS_INTERLEAVED_INL_H
#undef BCA_KERNELS_INTERLEAVED_INL_H
#else
#define BCA_KERNELS_INTERLEAVED_INL_H
#endif

#include "kernels/simd-inl.h"

#include <algorithm>
#include <complex>

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

//! Samples in a vector.
constexpr std::ptrdiff_t pairs = lanes / 2;

HWY_INLINE vec load(const std::complex<float>* from)
{
    return read(reinterpret_cast<const float*>(from));
}
HWY_INLINE void store(vec value, std::complex<float>* to)
{
    write(value, reinterpret_cast<float*>(to));
}

//! The first `count` samples, and zeros in place of the rest.
HWY_INLINE vec load_some(const std::complex<float>* from, std::ptrdiff_t count)
{
    if (HWY_LIKELY(count >= pairs)) {
        return load(from);
    }
    std::complex<float> some[pairs]{};
    std::copy_n(from, count, some);
    return load(some);
}
HWY_INLINE void store_some(vec value, std::complex<float>* to, std::ptrdiff_t count)
{
    if (HWY_LIKELY(count >= pairs)) {
        return store(value, to);
    }
    std::complex<float> some[pairs];
    store(value, some);
    std::copy_n(some, count, to);
}

HWY_INLINE vec repeat(std::complex<float> value)
{
    return hn::OddEven(splat(value.imag()), splat(value.real()));
}
HWY_INLINE vec swap_rails(vec value) { return hn::Reverse2(tag, value); }
HWY_INLINE vec times_j(vec value) { return hn::Xor(swap_rails(value), repeat({ -0.0F, 0.0F })); }
HWY_INLINE vec product(vec a, vec b)
{
    return hn::MulAdd(hn::DupEven(a), b, hn::DupOdd(a) * times_j(b));
}
//! |z|^2, in both lanes of each sample.
HWY_INLINE vec squared_modulus(vec z) { return norm(z, swap_rails(z)); }

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
