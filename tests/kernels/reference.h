// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What each kernel computes, one sample at a time and in double precision.

#include "kernels/range.h"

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

//! One entry of any of the correlations.
complex inner(const series& a, const series& b);
complex sum(const series& z);

extremes find_extremes(const rail& x);
face_sums sum_faces(const rail& x, faces where, double band);
rail score_faces(const rail& x, faces where, face_score amounts, rail score);
soft_reach reach_softly(const rail& x, double count, int octaves);
rail score_softly(const rail& x, double count, int octaves);

} // namespace gr::bca::kernels::reference
