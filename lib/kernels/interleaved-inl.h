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
#include <cstring>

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
#if HWY_MEM_OPS_MIGHT_FAULT
    std::complex<float> some[pairs]{};
    std::copy_n(from, count, some);
    return load(some);
#else
    return hn::MaskedLoad(hn::FirstN(tag, 2 * count), tag, reinterpret_cast<const float*>(from));
#endif
}
HWY_INLINE void store_some(vec value, std::complex<float>* to, std::ptrdiff_t count)
{
    if (HWY_LIKELY(count >= pairs)) {
        return store(value, to);
    }
#if HWY_MEM_OPS_MIGHT_FAULT
    std::complex<float> some[pairs];
    store(value, some);
    std::copy_n(some, count, to);
#else
    hn::BlendedStore(value, hn::FirstN(tag, 2 * count), tag, reinterpret_cast<float*>(to));
#endif
}

HWY_INLINE vec repeat(std::complex<float> value)
{
    return hn::OddEven(splat(value.imag()), splat(value.real()));
}
//! The same in one load.
HWY_INLINE vec load_repeated(const std::complex<float>* from)
{
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, sizeof(bits));
    return hn::BitCast(tag, hn::Set(hn::Repartition<std::uint64_t, lane_tag>(), bits));
}
HWY_INLINE vec swap_rails(vec value) { return hn::Reverse2(tag, value); }
HWY_INLINE vec times_j(vec value) { return hn::Xor(swap_rails(value), repeat({ -0.0F, 0.0F })); }
HWY_INLINE vec product(vec a, vec b)
{
    return hn::MulAdd(hn::DupEven(a), b, hn::DupOdd(a) * times_j(b));
}
//! The sum of a vector's samples.
template <std::size_t Lanes = lanes>
HWY_INLINE std::complex<float> sum_of_samples(hn::Vec<hn::CappedTag<float, Lanes>> value)
{
    if constexpr (Lanes == 2) {
        std::complex<float> sum;
        hn::StoreU(value, hn::CappedTag<float, 2>(), reinterpret_cast<float*>(&sum));
        return sum;
    } else {
        const hn::CappedTag<float, Lanes / 2> half;
        return sum_of_samples<Lanes / 2>(hn::LowerHalf(half, value) + hn::UpperHalf(half, value));
    }
}
//! |z|^2, in both lanes of each sample.
HWY_INLINE vec squared_modulus(vec z) { return norm(z, swap_rails(z)); }

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
