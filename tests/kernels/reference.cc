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
    return tabulate(rows[0].size(), [&](auto n) {
        double energy = 0;
        for (const series& row : rows) {
            energy += std::norm(row[n]);
        }
        return energy;
    });
}

complex inner(const series& a, const series& b)
{
    complex total;
    for (std::size_t n = 0; n < a.size(); ++n) {
        total += a[n] * std::conj(b[n]);
    }
    return total;
}

complex sum(const series& z) { return std::accumulate(z.begin(), z.end(), complex()); }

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

rail score_faces(const rail& x, faces where, face_score amounts, rail score)
{
    for (std::size_t n = 0; n < x.size(); ++n) {
        score[n] *= amounts.keep;
        score[n] += on_upper_face(x[n], where) ? amounts.upper : 0;
        score[n] += on_lower_face(x[n], where) ? amounts.lower : 0;
    }
    return score;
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

rail score_softly(const rail& x, double count, int octaves)
{
    const soft_reach reach = reach_softly(x, count, octaves);
    rail score(x.size());
    for (std::size_t n = 0; n < x.size(); ++n) {
        if (x[n] != 0) {
            score[n] = std::pow(x[n] / (x[n] > 0 ? reach.upper : reach.lower), (1 << octaves) - 1);
        }
    }
    return score;
}

} // namespace gr::bca::kernels::reference
