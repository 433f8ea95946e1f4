// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What each kernel computes, one sample at a time and in double precision.

#include "kernels/range.h"
#include "kernels/residual.h"

#include <complex>
#include <vector>

namespace gr::bca::kernels::reference {

using complex = std::complex<double>;
//! As in the kernels, a zero stands for no sample.
using series = std::vector<complex>;
using table = std::vector<series>;
using rail = std::vector<double>;

series deinterleave(const series& from, complex origin, const std::vector<float>& kept);
//! One output: offset + the sum of weights[k] * from[k], where kept.
series
mix(const series& weights, complex offset, const table& from, const std::vector<float>& kept);
series column_energy(const table& rows);

//! At lag 0, also one entry of correlate() and autocorrelate().
complex lagged_product(const series& a, const series& b, std::size_t lag);
complex sum(const series& z);
series square(const series& z);
series squared_modulus(const series& z);
series add_scaled(const series& a, double gain, const series& b);
series taper(const series& z, double ramp);

extremes find_extremes(const rail& x);
face_sums sum_faces(const rail& x, faces where, double band);
rail pull_faces(const rail& x, faces where, face_pull amounts, rail pull);
soft_reach reach_softly(const rail& x, double count, int octaves);
rail pull_softly(const rail& x, double count, int octaves);

//! The posterior mean and variance of each sample's point, with every level competing.
struct grid_posterior {
    series points;
    double doubt;
};
complex carrier(const grid& points, std::size_t n);
grid_posterior expect_points(const series& z, const grid& points);
grid_sums sum_grid(const series& z, const grid_posterior& expected, double middle);

ring_sums ring_residual(const series& z, const ring_radii& radii, series& residual);
envelope_moments sum_envelope_moments(const series& z, double ceiling);
envelope_sums
envelope_residual(const series& z, const envelope_polynomial& h, double ceiling, series& residual);

} // namespace gr::bca::kernels::reference
