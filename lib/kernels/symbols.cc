// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/symbols.h"

#include "kernels/targets.h"

#include <limits>

#include <vector>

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

//! In fixed point, which spares two conversions for each symbol.
class pulse_clock
{
public:
    pulse_clock(polyphase_pulse pulse, symbol_times times)
        : d_pulse(pulse), d_first(std::llround(times.first * one)),
          d_period(std::llround(times.period * one))
    {
    }

    HWY_INLINE placed_pulse place(std::ptrdiff_t n) const
    {
        const std::int64_t time = d_first + n * d_period;
        const std::int64_t phase = ((time & (one - 1)) * d_pulse.phases + one / 2) >> bits;
        return { time >> bits, d_pulse.table + d_pulse.row_start(phase) };
    }

private:
    static constexpr int bits = 36;
    static constexpr std::int64_t one = std::int64_t{ 1 } << bits;

    polyphase_pulse d_pulse;
    std::int64_t d_first;
    std::int64_t d_period;
};

template <int Symbols>
HWY_INLINE void match_group(
    const sample* z, const pulse_clock& clock, int taps, std::ptrdiff_t first, sample* symbols)
{
    placed_pulse placed[Symbols];
    vec sums[Symbols];
    for (int i = 0; i < Symbols; ++i) {
        placed[i] = clock.place(first + i);
        sums[i] = zero();
    }
    for (std::ptrdiff_t k = 0; k < taps; k += pairs) {
        for (int i = 0; i < Symbols; ++i) {
            sums[i] =
                hn::MulAdd(load(z + placed[i].start + k), read(placed[i].taps + 2 * k), sums[i]);
        }
    }
    for (int i = 0; i < Symbols; ++i) {
        symbols[first + i] = sum_of_samples(sums[i]);
    }
}

void matched_filter(const sample* z, polyphase_pulse pulse, symbol_times times, sample* symbols)
{
    constexpr int chains = 4; // they hide the latency of a multiply-add
    const pulse_clock clock(pulse, times);
    std::ptrdiff_t n = 0;
    for (; n + chains <= times.count; n += chains) {
        match_group<chains>(z, clock, pulse.taps, n, symbols);
    }
    for (; n < times.count; ++n) {
        match_group<1>(z, clock, pulse.taps, n, symbols);
    }
}

void modulate(const sample* symbols,
              polyphase_pulse pulse,
              symbol_times times,
              sample* z,
              std::ptrdiff_t length)
{
    constexpr int vectors = std::min<int>(polyphase_pulse::gap / pairs, 4);
    constexpr std::ptrdiff_t step = vectors * pairs;
    const pulse_clock clock(pulse, times);
    std::vector<placed_pulse> placed(times.count);
    for (std::ptrdiff_t k = 0; k < times.count; ++k) {
        placed[k] = clock.place(k);
    }
    // Pulses from `first` to `last` reach into these samples, and the gaps supply their zeros.
    std::ptrdiff_t first = 0;
    std::ptrdiff_t last = 0;
    for (std::ptrdiff_t n = 0; n < length; n += step) {
        for (; last < times.count && placed[last].start < n + step; ++last) {
        }
        for (; first < last && placed[first].start + pulse.taps <= n; ++first) {
        }
        vec sums[2][vectors];
        for (int u = 0; u < vectors; ++u) {
            sums[0][u] = sums[1][u] = zero();
        }
        const auto add = [&](int chain, std::ptrdiff_t k) HWY_ATTR {
            const vec symbol = load_repeated(symbols + k);
            const float* taps = placed[k].taps + 2 * (n - placed[k].start);
            for (int u = 0; u < vectors; ++u) {
                sums[chain][u] = hn::MulAdd(symbol, read(taps + u * lanes), sums[chain][u]);
            }
        };
        std::ptrdiff_t k = first;
        for (; k + 1 < last; k += 2) {
            add(0, k);
            add(1, k + 1);
        }
        if (k < last) {
            add(0, k);
        }
        for (int u = 0; u < vectors && n + u * pairs < length; ++u) {
            store_some(sums[0][u] + sums[1][u], z + n + u * pairs, length - n - u * pairs);
        }
    }
}

//! exp(x) for x from -80 to 0, to within 1e-4 of itself.
HWY_INLINE vec rough_exp(vec x)
{
    const hn::RebindToSigned<lane_tag> integers;
    const vec octaves = x * splat(M_LOG2E);
    const auto whole = hn::NearestInt(octaves);
    const vec rest = (octaves - hn::ConvertTo(tag, whole)) * splat(M_LN2);
    vec series = hn::MulAdd(rest, splat(1.0F / 24), splat(1.0F / 6));
    for (const float coefficient : { 0.5F, 1.0F, 1.0F }) {
        series = hn::MulAdd(rest, series, splat(coefficient));
    }
    return hn::BitCast(tag, hn::BitCast(integers, series) + hn::ShiftLeft<23>(whole));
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
            nearest = hn::Min(nearest, distance<Separable>(x - load_repeated(set.points + p)));
        }
        vec weights = zero();
        vec first = zero();
        vec second = zero();
        for (int p = 0; p < set.count; ++p) {
            const vec difference = x - load_repeated(set.points + p);
            const vec exponent =
                hn::Min((nearest - distance<Separable>(difference)) * sharpness, zero());
            vec weight = hn::IfThenElseZero(exponent > negligible, splat(1));
            if (!hn::AllFalse(tag, hn::And(exponent > negligible, exponent < splat(-1e-3F)))) {
                weight *= rough_exp(hn::Max(exponent, negligible));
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
        const vec spread = hn::AllTrue(tag, weights == splat(1)) ? zero() : hn::Log(tag, weights);
        log_density += present * hn::NegMulAdd(nearest, sharpness, spread);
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

//! To within 2e-7, after as many of Newton's steps as the processor's estimate needs.
HWY_INLINE vec reciprocal_root(vec x)
{
    vec root = hn::ApproximateReciprocalSqrt(x);
    for (int step = 0; step < (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 ? 1 : 3); ++step) {
        root *= hn::NegMulAdd(splat(0.5F) * x * root, root, splat(1.5F));
    }
    return root;
}

modulus_sums limit(const sample* z, std::ptrdiff_t length, float softness, sample* limited)
{
    vec count = zero();
    vec fourth = zero();
    vec derivative = zero();
    for (std::ptrdiff_t n = 0; n < length; n += pairs) {
        const vec x = load_some(z + n, length - n);
        const vec power = squared_modulus(x);
        const vec present = hn::IfThenElseZero(power > zero(), splat(1));
        const vec gain =
            hn::IfThenElseZero(power > zero(), reciprocal_root(power + splat(softness)));
        store_some(x * gain, limited + n, length - n);
        count += present;

        fourth = hn::MulAdd(power, power, fourth);
        derivative += gain * hn::NegMulAdd(splat(0.5F) * power, gain * gain, splat(1));
    }
    return { total(count) / 2, total(fourth) / 2, total(derivative) / 2 };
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

void modulate(const sample* symbols,
              polyphase_pulse pulse,
              symbol_times times,
              sample* z,
              std::ptrdiff_t length)
{
    HWY_DYNAMIC_DISPATCH(modulate)(symbols, pulse, times, z, length);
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
