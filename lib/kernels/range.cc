// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/range.h"

#include "kernels/targets.h"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/range.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

extremes find_extremes(const float* rail, std::size_t padded)
{
    vec lowest = zero();
    vec highest = zero();
    for (std::size_t n = 0; n < padded; n += 2 * lanes) {
        const vec first = read(rail + n);
        const vec second = read(rail + n + lanes);
        lowest = hn::Min(lowest, hn::Min(first, second));
        highest = hn::Max(highest, hn::Max(first, second));
    }
    return { hn::GetLane(hn::MinOfLanes(tag, lowest)), hn::GetLane(hn::MaxOfLanes(tag, highest)) };
}

//! The faces as levels. They never take in zero, which stands for no sample.
struct face_levels {
    vec upper;
    vec lower;

    explicit face_levels(faces where)
        : upper(splat(std::max(where.centre + where.reach, std::numeric_limits<float>::min()))),
          lower(splat(std::min(where.centre - where.reach, -std::numeric_limits<float>::min())))
    {
    }
};

face_sums sum_faces(const float* rail, std::size_t padded, faces where, float band)
{
    const face_levels level(where);
    const vec centre = splat(where.centre);
    const vec reach = splat(where.reach);
    const vec half_width = splat(band);
    vec upper_sum = zero();
    vec lower_sum = zero();
    std::size_t upper_count = 0;
    std::size_t lower_count = 0;
    std::size_t band_count = 0;
    for (std::size_t n = 0; n < padded; n += lanes) {
        const vec x = read(rail + n);
        const mask upper = x >= level.upper;
        const mask lower = x <= level.lower;
        upper_sum = add_where(upper, upper_sum, x);
        lower_sum = add_where(lower, lower_sum, x);
        upper_count += hn::CountTrue(tag, upper);
        lower_count += hn::CountTrue(tag, lower);
        const mask in_band = hn::Abs(hn::Abs(x - centre) - reach) < half_width;
        band_count += hn::CountTrue(tag, hn::AndNot(x == zero(), in_band));
    }
    return { static_cast<double>(upper_count), total(upper_sum), static_cast<double>(lower_count),
             total(lower_sum), static_cast<double>(band_count) };
}

double count_faces(const float* rail, std::size_t padded, faces where)
{
    const face_levels level(where);
    std::size_t count = 0;
    for (std::size_t n = 0; n < padded; n += lanes) {
        const vec x = read(rail + n);
        count += hn::CountTrue(tag, hn::Or(x >= level.upper, x <= level.lower));
    }
    return static_cast<double>(count);
}

score_sums
score_faces(const float* rail, std::size_t padded, faces where, face_score amounts, float* score)
{
    const face_levels level(where);
    const vec upper = splat(amounts.upper);
    const vec lower = splat(amounts.lower);
    const vec keep = splat(amounts.keep);
    vec sum = zero();
    vec energy = zero();
    for (std::size_t n = 0; n < padded; n += lanes) {
        const vec x = read(rail + n);
        vec value = amounts.keep == 0 ? zero() : keep * read(score + n);
        value = add_where(x >= level.upper, value, upper);
        value = add_where(x <= level.lower, value, lower);
        write(value, score + n);
        sum += value;
        energy = hn::MulAdd(value, value, energy);
    }
    return { total(sum), total(energy) };
}

soft_reach
score_softly(const float* rail, std::size_t padded, double count, int octaves, float* score)
{
    // Powers this small count for nothing, and squaring them further would be slow (subnormal).
    constexpr float negligible_power = 1e-15F;
    const double order = std::ldexp(1.0, octaves);
    const extremes edge = find_extremes(rail, padded);
    const float top = std::max(edge.highest, negligible_power);
    const float bottom = std::max(-edge.lowest, negligible_power);
    const vec to_top = splat(1 / top);
    const vec to_bottom = splat(-1 / bottom);
    const vec least = splat(std::pow(negligible_power, static_cast<float>(1 / order)));

    vec upper_sum = zero();
    vec lower_sum = zero();
    for (std::size_t n = 0; n < padded; n += lanes) {
        const vec x = read(rail + n);
        const mask upper = x > zero();
        const vec share = x * hn::IfThenElse(upper, to_top, to_bottom);
        vec squared = hn::IfThenElseZero(share > least, share);
        vec derivative = squared; // share^(k - 1) = share * share^2 * share^4 ...
        for (int octave = 1; octave < octaves; ++octave) {
            squared *= squared;
            derivative *= squared;
        }
        write(derivative, score + n);
        const vec power = derivative * share;
        upper_sum += hn::IfThenElseZero(upper, power);
        lower_sum += hn::IfThenZeroElse(upper, power);
    }

    // The extreme itself adds 1, unless that side is empty.
    const double upper_mean = std::max(total(upper_sum), 1.0) / count;
    const double lower_mean = std::max(total(lower_sum), 1.0) / count;
    const double upper_root = std::pow(upper_mean, 1 / order);
    const double lower_root = std::pow(lower_mean, 1 / order);
    const vec upper_gain = splat(static_cast<float>(upper_root / upper_mean));
    const vec lower_gain = splat(static_cast<float>(-lower_root / lower_mean));
    for (std::size_t n = 0; n < padded; n += lanes) {
        write(read(score + n) * hn::IfThenElse(read(rail + n) > zero(), upper_gain, lower_gain),
              score + n);
    }
    return { top * upper_root, bottom * lower_root };
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(find_extremes);
HWY_EXPORT(sum_faces);
HWY_EXPORT(count_faces);
HWY_EXPORT(score_faces);
HWY_EXPORT(score_softly);

extremes find_extremes(const float* rail, std::size_t padded)
{
    return HWY_DYNAMIC_DISPATCH(find_extremes)(rail, padded);
}

face_sums sum_faces(const float* rail, std::size_t padded, faces where, float band)
{
    return HWY_DYNAMIC_DISPATCH(sum_faces)(rail, padded, where, band);
}

double count_faces(const float* rail, std::size_t padded, faces where)
{
    return HWY_DYNAMIC_DISPATCH(count_faces)(rail, padded, where);
}

score_sums
score_faces(const float* rail, std::size_t padded, faces where, face_score amounts, float* score)
{
    return HWY_DYNAMIC_DISPATCH(score_faces)(rail, padded, where, amounts, score);
}

soft_reach
score_softly(const float* rail, std::size_t padded, double count, int octaves, float* score)
{
    return HWY_DYNAMIC_DISPATCH(score_softly)(rail, padded, count, octaves, score);
}

} // namespace gr::bca::kernels
#endif
