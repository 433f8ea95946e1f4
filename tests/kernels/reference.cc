// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gr::bca::kernels::reference {
namespace {

template <typename Formula>
series tabulate(std::size_t length, Formula formula)
{
    series result(length);
    for (std::size_t n = 0; n < length; ++n) {
        result[n] = formula(n);
    }
    return result;
}

bool on_upper_face(double x, faces where) { return x > 0 && x >= where.centre + where.reach; }
bool on_lower_face(double x, faces where) { return x < 0 && x <= where.centre - where.reach; }

//! Adds the level's variance to `doubt`.
double expect_level(double x, int levels, const grid& points, double& doubt)
{
    const auto level = [&](int k) { return (k - (levels - 1) / 2.0) * points.spacing; };
    double nearest = level(0);
    for (int k = 1; k < levels; ++k) {
        nearest = std::abs(x - level(k)) < std::abs(x - nearest) ? level(k) : nearest;
    }
    if (points.rail_variance == 0) {
        return nearest;
    }
    double total = 0;
    double first = 0;
    double second = 0;
    for (int k = 0; k < levels; ++k) {
        const double excess = std::pow(x - level(k), 2) - std::pow(x - nearest, 2);
        const double likelihood = std::exp(-excess / (2 * points.rail_variance));
        total += likelihood;
        first += likelihood * level(k);
        second += likelihood * level(k) * level(k);
    }
    doubt += second / total - std::pow(first / total, 2);
    return first / total;
}

double envelope_coordinate(double energy, double ceiling)
{
    return std::min((energy - 1) / (energy + 1), ceiling);
}

double envelope_gain(const envelope_polynomial& h, double ceiling, double energy)
{
    double gain = 0;
    for (int k = 0; k < envelope_terms; ++k) {
        gain += h[k] * std::pow(envelope_coordinate(energy, ceiling), k);
    }
    return gain;
}

} // namespace

series deinterleave(const series& from, complex origin, const std::vector<float>& kept)
{
    return tabulate(from.size(), [&](auto n) { return kept[n] != 0 ? from[n] - origin : 0.0; });
}

series mix(const series& weights, complex offset, const table& from, const std::vector<float>& kept)
{
    return tabulate(from[0].size(), [&](auto n) {
        complex z = offset;
        for (std::size_t k = 0; k < from.size(); ++k) {
            z += weights[k] * from[k][n];
        }
        return kept[n] != 0 ? z : 0.0;
    });
}

series column_energy(const table& rows)
{
    series energy(rows[0].size());
    for (const series& row : rows) {
        energy = add_scaled(energy, 1, squared_modulus(row));
    }
    return energy;
}

complex lagged_product(const series& a, const series& b, std::size_t lag)
{
    complex total;
    for (std::size_t n = 0; n + lag < a.size(); ++n) {
        total += a[n + lag] * std::conj(b[n]);
    }
    return total;
}

complex sum(const series& z) { return std::accumulate(z.begin(), z.end(), complex()); }

series square(const series& z)
{
    return tabulate(z.size(), [&](auto n) { return z[n] * z[n]; });
}

series squared_modulus(const series& z)
{
    return tabulate(z.size(), [&](auto n) { return std::norm(z[n]); });
}

series add_scaled(const series& a, double gain, const series& b)
{
    return tabulate(a.size(), [&](auto n) { return a[n] + gain * b[n]; });
}

series taper(const series& z, double ramp)
{
    return tabulate(z.size(), [&](auto n) {
        const auto depth = static_cast<double>(std::min(n + 1, z.size() - n));
        const double x = std::min(depth / ramp, 1.0);
        return z[n] * x * x * (3 - 2 * x);
    });
}

extremes find_extremes(const rail& x)
{
    const auto [lowest, highest] = std::minmax_element(x.begin(), x.end());
    return { static_cast<float>(std::min(*lowest, 0.0)),
             static_cast<float>(std::max(*highest, 0.0)) };
}

face_sums sum_faces(const rail& x, faces where, double band)
{
    face_sums sums{};
    for (const double value : x) {
        if (on_upper_face(value, where)) {
            ++sums.upper_count;
            sums.upper_sum += value;
        }
        if (on_lower_face(value, where)) {
            ++sums.lower_count;
            sums.lower_sum += value;
        }
        if (value != 0 && std::abs(std::abs(value - where.centre) - where.reach) < band) {
            ++sums.band_count;
        }
    }
    return sums;
}

rail pull_faces(const rail& x, faces where, face_pull amounts, rail pull)
{
    for (std::size_t n = 0; n < x.size(); ++n) {
        pull[n] *= amounts.keep;
        pull[n] += on_upper_face(x[n], where) ? amounts.upper : 0;
        pull[n] += on_lower_face(x[n], where) ? amounts.lower : 0;
    }
    return pull;
}

soft_reach reach_softly(const rail& x, double count, int octaves)
{
    const double order = std::exp2(octaves);
    double upper = 0;
    double lower = 0;
    for (const double value : x) {
        (value > 0 ? upper : lower) += std::pow(value, order);
    }
    return { std::pow(upper / count, 1 / order), std::pow(lower / count, 1 / order) };
}

rail pull_softly(const rail& x, double count, int octaves)
{
    const soft_reach reach = reach_softly(x, count, octaves);
    rail pull(x.size());
    for (std::size_t n = 0; n < x.size(); ++n) {
        if (x[n] != 0) {
            pull[n] = std::pow(x[n] / (x[n] > 0 ? reach.upper : reach.lower), (1 << octaves) - 1);
        }
    }
    return pull;
}

complex carrier(const grid& points, std::size_t n)
{
    const double time = static_cast<double>(n) - points.middle;
    return std::polar(1.0, points.phase + points.frequency * time);
}

grid_posterior expect_points(const series& z, const grid& points)
{
    grid_posterior expected{ series(z.size()), 0 };
    for (std::size_t n = 0; n < z.size(); ++n) {
        if (z[n] != 0.0) {
            const complex upright = z[n] / carrier(points, n);
            const double re =
                expect_level(upright.real(), points.levels_re, points, expected.doubt);
            const double im =
                expect_level(upright.imag(), points.levels_im, points, expected.doubt);
            expected.points[n] = complex(re, im) * carrier(points, n);
        }
    }
    return expected;
}

grid_sums sum_grid(const series& z, const grid_posterior& expected, double middle)
{
    grid_sums sums{ 0, 0, expected.doubt, 0, 0 };
    for (std::size_t n = 0; n < z.size(); ++n) {
        const complex s = expected.points[n];
        const complex e = z[n] - s;
        sums.residual_energy += std::norm(e);
        sums.point_energy += std::norm(s);
        sums.along += e * std::conj(s);
        sums.twist += (static_cast<double>(n) - middle) * (e * std::conj(s)).imag();
    }
    return sums;
}

ring_sums ring_residual(const series& z, const ring_radii& radii, series& residual)
{
    ring_sums sums{};
    residual.assign(z.size(), 0);
    for (std::size_t n = 0; n < z.size(); ++n) {
        const double modulus = std::abs(z[n]);
        if (modulus == 0) {
            continue;
        }
        int ring = 0;
        for (int k = 1; k < max_rings; ++k) {
            ring = std::abs(modulus - radii[k]) < std::abs(modulus - radii[ring]) ? k : ring;
        }
        residual[n] = z[n] - std::polar<double>(radii[ring], std::arg(z[n]));
        ++sums.count[ring];
        sums.excess[ring] += modulus - radii[ring];
        sums.residual_energy += std::norm(residual[n]);
    }
    return sums;
}

envelope_moments sum_envelope_moments(const series& z, double ceiling)
{
    envelope_moments moments{};
    for (const complex value : z) {
        const double t = envelope_coordinate(std::norm(value), ceiling);
        moments.held += t < ceiling ? 0 : 1;
        for (std::size_t k = 0; k < moments.plain.size(); ++k) {
            moments.plain[k] += value != 0.0 && t < ceiling ? std::pow(t, k) : 0;
        }
        for (std::size_t k = 0; k < moments.weighted.size(); ++k) {
            moments.weighted[k] += std::norm(value) * std::pow(t, k);
        }
    }
    return moments;
}

envelope_sums
envelope_residual(const series& z, const envelope_polynomial& h, double ceiling, series& residual)
{
    constexpr double step = 1e-5; // of the central difference, as a share of the energy
    envelope_sums sums{};
    residual.assign(z.size(), 0);
    for (std::size_t n = 0; n < z.size(); ++n) {
        const double energy = std::norm(z[n]);
        if (energy == 0) {
            continue;
        }
        residual[n] = envelope_gain(h, ceiling, energy) * z[n];
        sums.residual_energy += std::norm(residual[n]);
        sums.along += (residual[n] * std::conj(z[n])).real();
        sums.gain += envelope_gain(h, ceiling, energy);
        sums.bend += (envelope_gain(h, ceiling, energy * (1 + step)) -
                      envelope_gain(h, ceiling, energy * (1 - step))) /
                     (2 * step);
        sums.energy += energy;
        sums.ripple += std::pow(energy - 1, 2);
        sums.skew += std::pow(energy - 1, 3);
    }
    return sums;
}

} // namespace gr::bca::kernels::reference
