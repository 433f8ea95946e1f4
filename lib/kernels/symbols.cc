// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/symbols.h"

#include "kernels/targets.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/symbols.cc"
#include <hwy/foreach_target.h>

#include "kernels/interleaved-inl.h"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

struct placed_pulse {
    std::ptrdiff_t start;
    const float* taps;
};

HWY_INLINE placed_pulse place(polyphase_pulse pulse, symbol_times times, std::ptrdiff_t n)
{
    const double time = times.first + static_cast<double>(n) * times.period;
    const auto start = static_cast<std::ptrdiff_t>(time);
    const auto half_phases =
        static_cast<std::ptrdiff_t>((time - static_cast<double>(start)) * 2 * pulse.phases);
    return { start, pulse.table + (half_phases + 1) / 2 * 2 * pulse.taps };
}

void matched_filter(const sample* z, polyphase_pulse pulse, symbol_times times, sample* symbols)
{
    const vec real_rail = repeat(1.0F);
    for (std::ptrdiff_t n = 0; n < times.count; ++n) {
        const auto [start, taps] = place(pulse, times, n);
        vec sum = zero();
        for (std::ptrdiff_t k = 0; k < pulse.taps; k += pairs) {
            sum = hn::MulAdd(load(z + start + k), read(taps + 2 * k), sum);
        }
        const vec re = sum * real_rail;
        symbols[n] = { static_cast<float>(total(re)), static_cast<float>(total(sum - re)) };
    }
}

void modulate(const sample* symbols, polyphase_pulse pulse, symbol_times times, sample* z)
{
    // Pulses that follow each other in a round do not overlap, so no load waits for a store.
    const auto rounds = 2 * static_cast<std::ptrdiff_t>(pulse.taps / times.period + 1);
    for (std::ptrdiff_t round = 0; round < rounds; ++round) {
        for (std::ptrdiff_t n = round; n < times.count; n += rounds) {
            const auto [start, taps] = place(pulse, times, n);
            const vec symbol = repeat(symbols[n]);
            for (std::ptrdiff_t k = 0; k < pulse.taps; k += pairs) {
                store(hn::MulAdd(symbol, read(taps + 2 * k), load(z + start + k)), z + start + k);
            }
        }
    }
}

template <bool Separable>
HWY_INLINE vec distance(vec difference)
{
    return Separable ? difference * difference : squared_modulus(difference);
}

template <bool Separable>
void decide_as(const sample* u,
               std::ptrdiff_t length,
               point_set set,
               float variance,
               sample* expected,
               decision_sums& sums)
{
    // A point this much less likely than the nearest, in nats, is not worth its exponential.
    const vec negligible = splat(-14);
    const vec sharpness = splat(1 / variance);
    vec count = zero();
    vec error = zero();
    vec power = zero();
    vec uncertainty = zero();
    vec log_density = zero();
    vec along = zero();
    vec across = zero();
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        const vec x = load_some(u + n, length - n);
        vec nearest = splat(std::numeric_limits<float>::max());
        for (int p = 0; p < set.count; ++p) {
            nearest = hn::Min(nearest, distance<Separable>(x - repeat(set.points[p])));
        }
        vec weights = zero();
        vec first = zero();
        vec second = zero();
        for (int p = 0; p < set.count; ++p) {
            const vec difference = x - repeat(set.points[p]);
            const vec exponent =
                hn::Min((nearest - distance<Separable>(difference)) * sharpness, zero());
            vec weight = hn::IfThenElseZero(exponent > negligible, splat(1));
            if (!hn::AllFalse(tag, hn::And(exponent > negligible, exponent < splat(-1e-3F)))) {
                weight *= hn::Exp(tag, hn::Max(exponent, negligible));
            }
            weights += weight;
            first = hn::MulAdd(weight, difference, first);
            second = hn::MulAdd(weight * difference, difference, second);
        }
        // Far from every point, rounding can make even the nearest seem negligible.
        weights = hn::Max(weights, splat(1));
        const vec present = hn::IfThenElseZero(squared_modulus(x) > zero(), splat(1));
        const vec share = present / weights;
        const vec miss = first * share;
        const vec mean = x - miss;
        store_some(mean, expected + n, length - n);
        count += present;
        error = hn::MulAdd(miss, miss, error);
        power = hn::MulAdd(mean, mean, power);
        uncertainty += hn::NegMulAdd(miss, miss, second * share);
        log_density += present * hn::NegMulAdd(nearest, sharpness, hn::Log(tag, weights));
        along = hn::MulAdd(x, mean, along);
        across = hn::MulAdd(x, times_j(mean), across);
    }
    sums.count += total(count) / 2;
    sums.error += total(error);
    sums.power += total(power);
    sums.uncertainty += total(uncertainty);
    sums.log_density += total(log_density) / (Separable ? 1 : 2);
    sums.along += std::complex<double>(total(along), total(across));
}

void decide(const sample* u,
            std::ptrdiff_t length,
            point_set points,
            float variance,
            sample* expected,
            decision_sums& sums)
{
    (points.separable ? decide_as<true> : decide_as<false>)(u, length, points, variance, expected,
                                                            sums);
}

modulus_sums limit(const sample* z, std::ptrdiff_t length, float softness, sample* limited)
{
    vec count = zero();
    vec first = zero();
    vec second = zero();
    vec fourth = zero();
    vec derivative = zero();
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        const vec x = load_some(z + n, length - n);
        const vec power = squared_modulus(x);
        const vec present = hn::IfThenElseZero(power > zero(), splat(1));
        const vec gain = present / hn::Sqrt(power + splat(softness));
        store_some(x * gain, limited + n, length - n);
        count += present;
        first += hn::Sqrt(power);
        second += power;
        fourth = hn::MulAdd(power, power, fourth);
        derivative += gain * hn::NegMulAdd(splat(0.5F) * power, gain * gain, splat(1));
    }
    return { total(count) / 2, total(first) / 2, total(second) / 2, total(fourth) / 2,
             total(derivative) / 2 };
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(matched_filter);
HWY_EXPORT(modulate);
HWY_EXPORT(decide);
HWY_EXPORT(limit);

void matched_filter(const sample* z, polyphase_pulse pulse, symbol_times times, sample* symbols)
{
    HWY_DYNAMIC_DISPATCH(matched_filter)(z, pulse, times, symbols);
}

void modulate(const sample* symbols, polyphase_pulse pulse, symbol_times times, sample* z)
{
    HWY_DYNAMIC_DISPATCH(modulate)(symbols, pulse, times, z);
}

void decide(const sample* u,
            std::ptrdiff_t length,
            point_set points,
            float variance,
            sample* expected,
            decision_sums& sums)
{
    HWY_DYNAMIC_DISPATCH(decide)(u, length, points, variance, expected, sums);
}

modulus_sums limit(const sample* z, std::ptrdiff_t length, float softness, sample* limited)
{
    return HWY_DYNAMIC_DISPATCH(limit)(z, length, softness, limited);
}

} // namespace gr::bca::kernels
#endif
