// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/residual.h"

#include "kernels/targets.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/residual.cc"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gr::bca::kernels::HWY_NAMESPACE {

HWY_INLINE vec clamp(vec x, vec limit) { return hn::Min(hn::Max(x, hn::Neg(limit)), limit); }

//! The Pade approximant of tanh, up to where it reaches 1: within 0.002 everywhere.
HWY_INLINE vec soft_sign(vec x)
{
    x = clamp(x, splat(3.6467F));
    const vec squared = x * x;
    return x * hn::MulAdd(squared + splat(105), squared, splat(945)) /
           hn::MulAdd(hn::MulAdd(squared, splat(15), splat(420)), squared, splat(945));
}

//! `count` equally spaced marks about zero.
struct ruler {
    vec spacing;
    vec inverse_spacing;
    vec shift;
    vec limit;

    ruler(int count, float step)
        : spacing(splat(step)), inverse_spacing(splat(1 / step)),
          shift(splat(count % 2 == 0 ? 0.5F : 0.0F)),
          limit(splat(step * static_cast<float>(std::max(count - 1, 0)) / 2))
    {
    }

    HWY_INLINE vec nearest(vec x) const
    {
        return clamp(
            hn::MulSub(hn::Round(hn::MulAdd(x, inverse_spacing, shift)), spacing, shift * spacing),
            limit);
    }
};

//! The expected level of one rail. Only the two levels around the nearest boundary compete.
template <bool Soft>
struct rail_slicer {
    ruler marks;
    vec half_gap;
    vec sharpness;

    rail_slicer(int levels, const grid& points)
        : marks(Soft ? levels - 1 : levels, points.spacing),
          half_gap(splat(levels > 1 ? points.spacing / 2 : 0)),
          sharpness(splat(Soft ? points.spacing / (2 * points.rail_variance) : 0))
    {
    }

    HWY_INLINE vec expect(vec x, mask present, vec& doubt) const
    {
        const vec mark = marks.nearest(x);
        if constexpr (!Soft) {
            return hn::IfThenElseZero(present, mark);
        }
        const vec lean = half_gap * soft_sign((x - mark) * sharpness);
        doubt = add_where(present, doubt, (half_gap - lean) * (half_gap + lean));
        return hn::IfThenElseZero(present, mark + lean);
    }
};

//! e^(j (phase + frequency (n - middle))), one vector after another.
struct oscillator {
    // Samples between exact values: rounding in the recurrence stays below -90 dB.
    static constexpr std::size_t span = 256 * lanes;
    vec re;
    vec im;
    vec step_re;
    vec step_im;

    void start(const grid& points, std::size_t n)
    {
        const double offset = static_cast<double>(n) - points.middle;
        std::complex<double> value = std::polar(1.0, points.phase + points.frequency * offset);
        const std::complex<double> turn = std::polar(1.0, points.frequency);
        std::complex<double> step = 1;
        std::array<float, lanes> first_re;
        std::array<float, lanes> first_im;
        for (std::size_t lane = 0; lane < lanes; ++lane, value *= turn, step *= turn) {
            first_re[lane] = static_cast<float>(value.real());
            first_im[lane] = static_cast<float>(value.imag());
        }
        re = read(first_re.data());
        im = read(first_im.data());
        step_re = splat(static_cast<float>(step.real()));
        step_im = splat(static_cast<float>(step.imag()));
    }

    HWY_INLINE void advance()
    {
        const vec next_re = hn::NegMulAdd(im, step_im, re * step_re);
        im = hn::MulAdd(re, step_im, im * step_re);
        re = next_re;
    }
};

template <bool Soft, bool Turning>
grid_sums slice(signal z, const grid& points, mutable_signal residual)
{
    const rail_slicer<Soft> slicer_re(points.levels_re, points);
    const rail_slicer<Soft> slicer_im(points.levels_im, points);
    oscillator carrier{ zero(), zero(), zero(), zero() };
    vec time = hn::Iota(tag, 0) - splat(static_cast<float>(points.middle));
    vec residual_energy = zero();
    vec point_energy = zero();
    vec doubt = zero();
    vec along = zero();
    vec across = zero();
    vec twist = zero();
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        const vec re = read(z.re + n);
        const vec im = read(z.im + n);
        const mask present = norm(re, im) > zero();
        vec s_re;
        vec s_im;
        if constexpr (Turning) {
            if (n % oscillator::span == 0) {
                carrier.start(points, n);
            }
            const vec i =
                slicer_re.expect(hn::MulAdd(im, carrier.im, re * carrier.re), present, doubt);
            const vec q =
                slicer_im.expect(hn::NegMulAdd(re, carrier.im, im * carrier.re), present, doubt);
            s_re = hn::NegMulAdd(q, carrier.im, i * carrier.re);
            s_im = hn::MulAdd(i, carrier.im, q * carrier.re);
            carrier.advance();
        } else {
            s_re = slicer_re.expect(re, present, doubt);
            s_im = slicer_im.expect(im, present, doubt);
        }
        const vec e_re = re - s_re;
        const vec e_im = im - s_im;
        write(e_re, residual.re + n);
        write(e_im, residual.im + n);
        residual_energy = add_norm(residual_energy, e_re, e_im);
        point_energy = add_norm(point_energy, s_re, s_im);
        along = hn::MulAdd(e_re, s_re, hn::MulAdd(e_im, s_im, along));
        const vec turn = hn::NegMulAdd(e_re, s_im, e_im * s_re);
        across += turn;
        twist = hn::MulAdd(time, turn, twist);
        time += splat(lanes);
    }
    return { total(residual_energy),
             total(point_energy),
             total(doubt),
             { total(along), total(across) },
             total(twist) };
}

grid_sums grid_residual(signal z, const grid& points, mutable_signal residual)
{
    const bool turning = points.phase != 0 || points.frequency != 0;
    if (points.rail_variance > 0) {
        return turning ? slice<true, true>(z, points, residual)
                       : slice<true, false>(z, points, residual);
    }
    return turning ? slice<false, true>(z, points, residual)
                   : slice<false, false>(z, points, residual);
}

ring_sums ring_residual(signal z, const ring_radii& radii, mutable_signal residual)
{
    // Entry k sums over ring k and all rings outside it.
    vec count[max_rings];
    vec excess[max_rings];
    for (int k = 0; k < max_rings; ++k) {
        count[k] = excess[k] = zero();
    }
    vec residual_energy = zero();
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        const vec re = read(z.re + n);
        const vec im = read(z.im + n);
        const vec modulus = hn::Sqrt(norm(re, im));
        mask beyond[max_rings];
        vec distance = zero();
        for (int k = 0; k < max_rings; ++k) {
            const bool repeated = k > 0 && radii[k] == radii[k - 1];
            const float inner_edge = k == 0 ? 0 : (radii[k - 1] + radii[k]) / 2;
            beyond[k] = modulus > splat(repeated ? std::numeric_limits<float>::max() : inner_edge);
            distance = hn::IfThenElse(beyond[k], modulus - splat(radii[k]), distance);
        }
        for (int k = 0; k < max_rings; ++k) {
            count[k] = add_where(beyond[k], count[k], splat(1));
            excess[k] = add_where(beyond[k], excess[k], distance);
        }
        residual_energy = hn::MulAdd(distance, distance, residual_energy);
        const vec share = hn::IfThenElseZero(beyond[0], distance / modulus);
        write(re * share, residual.re + n);
        write(im * share, residual.im + n);
    }
    ring_sums sums{ {}, {}, total(residual_energy) };
    for (int k = 0; k < max_rings; ++k) {
        const bool last = k + 1 == max_rings;
        sums.count[k] = total(last ? count[k] : count[k] - count[k + 1]);
        sums.excess[k] = total(last ? excess[k] : excess[k] - excess[k + 1]);
    }
    return sums;
}

envelope_moments sum_envelope_moments(signal z, float ceiling)
{
    constexpr std::size_t plain_terms = std::tuple_size_v<decltype(envelope_moments::plain)>;
    constexpr std::size_t terms = std::tuple_size_v<decltype(envelope_moments::weighted)>;
    vec plain[terms];
    vec weighted[terms];
    std::size_t held = 0;
    for (std::size_t k = 0; k < terms; ++k) {
        plain[k] = weighted[k] = zero();
    }
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        const vec energy = norm(read(z.re + n), read(z.im + n));
        const vec t = hn::Min((energy - splat(1)) / (energy + splat(1)), splat(ceiling));
        const mask free = t < splat(ceiling);
        held += hn::CountTrue(tag, hn::Not(free));
        vec power = hn::IfThenElseZero(energy > zero(), splat(1));
        for (std::size_t k = 0; k < terms; ++k, power *= t) {
            plain[k] = add_where(free, plain[k], power);
            weighted[k] = hn::MulAdd(energy, power, weighted[k]);
        }
    }
    envelope_moments moments{};
    moments.held = static_cast<double>(held);
    for (std::size_t k = 0; k < plain_terms; ++k) {
        moments.plain[k] = total(plain[k]);
    }
    for (std::size_t k = 0; k < terms; ++k) {
        moments.weighted[k] = total(weighted[k]);
    }
    return moments;
}

envelope_sums
envelope_residual(signal z, const envelope_polynomial& h, float ceiling, mutable_signal residual)
{
    vec coefficient[envelope_terms];
    for (int k = 0; k < envelope_terms; ++k) {
        coefficient[k] = splat(h[k]);
    }
    vec residual_energy = zero();
    vec along = zero();
    vec gain_sum = zero();
    vec bend = zero();
    vec energy_sum = zero();
    vec ripple = zero();
    vec skew = zero();
    for (std::size_t n = 0; n < z.padded; n += lanes) {
        const vec re = read(z.re + n);
        const vec im = read(z.im + n);
        const vec energy = norm(re, im);
        const mask present = energy > zero();
        const vec excess = hn::IfThenElseZero(present, energy - splat(1));
        const vec inverse = splat(1) / (energy + splat(1));
        const vec t = hn::Min(excess * inverse, splat(ceiling));
        vec gain = coefficient[envelope_terms - 1];
        vec derivative = zero();
        for (int k = envelope_terms - 2; k >= 0; --k) {
            derivative = hn::MulAdd(derivative, t, gain);
            gain = hn::MulAdd(gain, t, coefficient[k]);
        }
        write(gain * re, residual.re + n);
        write(gain * im, residual.im + n);
        const vec projection = gain * energy;
        residual_energy = hn::MulAdd(projection, gain, residual_energy);
        along += projection;
        gain_sum = add_where(present, gain_sum, gain);
        bend = add_where(t < splat(ceiling), bend, derivative * energy * inverse * inverse);
        energy_sum += energy;
        ripple = hn::MulAdd(excess, excess, ripple);
        skew = hn::MulAdd(excess * excess, excess, skew);
    }
    return { total(residual_energy), total(along),  total(gain_sum), 2 * total(bend),
             total(energy_sum),      total(ripple), total(skew) };
}

} // namespace gr::bca::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gr::bca::kernels {

HWY_EXPORT(grid_residual);
HWY_EXPORT(ring_residual);
HWY_EXPORT(sum_envelope_moments);
HWY_EXPORT(envelope_residual);

grid_sums grid_residual(signal z, const grid& points, mutable_signal residual)
{
    return HWY_DYNAMIC_DISPATCH(grid_residual)(z, points, residual);
}

ring_sums ring_residual(signal z, const ring_radii& radii, mutable_signal residual)
{
    return HWY_DYNAMIC_DISPATCH(ring_residual)(z, radii, residual);
}

envelope_moments sum_envelope_moments(signal z, float ceiling)
{
    return HWY_DYNAMIC_DISPATCH(sum_envelope_moments)(z, ceiling);
}

envelope_sums
envelope_residual(signal z, const envelope_polynomial& h, float ceiling, mutable_signal residual)
{
    return HWY_DYNAMIC_DISPATCH(envelope_residual)(z, h, ceiling, residual);
}

} // namespace gr::bca::kernels
#endif
