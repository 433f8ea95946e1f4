// SPDX-License-Identifier: GPL-3.0-or-later

// What all kernels share. Highway includes it once for each instruction set, hence this guard.
#if defined(BCA_KERNELS_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BCA_KERNELS_SIMD_INL_H
#undef BCA_KERNELS_SIMD_INL_H
#else
#define BCA_KERNELS_SIMD_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using lane_tag = hn::ScalableTag<float>;
using vec = hn::Vec<lane_tag>;
using mask = decltype(hn::FirstN(lane_tag(), 0));

constexpr lane_tag tag;
constexpr std::size_t lanes = hn::MaxLanes(tag);

HWY_INLINE vec splat(float value) { return hn::Set(tag, value); }
HWY_INLINE vec zero() { return hn::Zero(tag); }
HWY_INLINE vec read(const float* from) { return hn::LoadU(tag, from); }
HWY_INLINE void write(vec value, float* to) { hn::StoreU(value, tag, to); }
HWY_INLINE double total(vec value) { return hn::GetLane(hn::SumOfLanes(tag, value)); }
HWY_INLINE vec norm(vec re, vec im) { return hn::MulAdd(re, re, im * im); }
HWY_INLINE vec add_norm(vec sum, vec re, vec im)
{
    return hn::MulAdd(re, re, hn::MulAdd(im, im, sum));
}
HWY_INLINE vec add_where(mask where, vec sum, vec term)
{
    return hn::IfThenElse(where, sum + term, sum);
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
