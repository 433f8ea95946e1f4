// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/selection.h"

#include "kernels/targets.h"

#include <random>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/selection.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

//! Moves the values below the pivot, or else those above it, to the front.
template <bool Below>
void keep_one_side(float* values, std::ptrdiff_t count, float pivot)
{
    std::ptrdiff_t kept = 0;
    std::ptrdiff_t n = 0;
    for (constexpr std::ptrdiff_t step = lanes; n + step <= count; n += step) {
        const vec some = read(values + n);
        const auto stays = Below ? some < splat(pivot) : some > splat(pivot);
        write(hn::Compress(some, stays), values + kept);
        kept += static_cast<std::ptrdiff_t>(hn::CountTrue(tag, stays));
    }
    for (; n < count; ++n) {
        const float value = values[n];
        values[kept] = value;
        kept += (Below ? value < pivot : value > pivot) ? 1 : 0;
    }
}

//! Hoare's method, which drops the side that does not hold the rank.
float order_statistic(float* values, std::ptrdiff_t count, std::ptrdiff_t rank)
{
    std::minstd_rand pivots; // NOLINT(cert-msc32-c,cert-msc51-cpp): the result is the same for any
    for (;;) {
        const float pivot = values[pivots() % static_cast<std::uint32_t>(count)];
        int below = 0;
        int above = 0;
        for (std::ptrdiff_t n = 0; n < count; ++n) {
            below += values[n] < pivot ? 1 : 0;
            above += values[n] > pivot ? 1 : 0;
        }
        if (rank < below) {
            keep_one_side<true>(values, count, pivot);
            count = below;
        } else if (rank >= count - above) {
            keep_one_side<false>(values, count, pivot);
            rank -= count - above;
            count = above;
        } else {
            return pivot;
        }
    }
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(order_statistic);

float order_statistic(float* values, std::ptrdiff_t count, std::ptrdiff_t rank)
{
    return HWY_DYNAMIC_DISPATCH(order_statistic)(values, count, rank);
}

} // namespace gr::bca::kernels
#endif
