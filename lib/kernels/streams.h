// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels on several streams of samples as they come from a radio. A delayed stream is just another
// pointer, so these are also the FIR filters and the lagged correlations.

#include <complex>
#include <cstddef>

namespace gr::bca::kernels {

using sample = std::complex<float>;

struct streams {
    const sample* const* rows;
    std::ptrdiff_t count;
};

//! to = weights * from + offsets, with column-major weights. What is not finite becomes zero.
void combine(streams from,
             const sample* weights,
             const sample* offsets,
             std::ptrdiff_t outputs,
             std::ptrdiff_t length,
             sample* const* to);

//! sums(i, j) = the sum of a_i conj(b_j), column-major. With `lower`, only i >= j is sure to be.
void cross_correlate(
    streams a, streams b, std::ptrdiff_t length, bool lower, std::complex<double>* sums);

//! The sum of a conj(b).
std::complex<double> inner(const sample* a, const sample* b, std::ptrdiff_t length);

//! The sum of |z|^2.
double energy(const sample* z, std::ptrdiff_t length);
//! The sum of z[n + 1] conj(z[n]), and the energy in the same pass.
std::complex<double> lagged_energy(const sample* z, std::ptrdiff_t length, double* energy);
//! z[n] moves toward other[n] by the share first + n * step.
void blend(sample* z, const sample* other, std::ptrdiff_t length, float first, float step);
//! to[n] = (from[n] - offset) * weights[n]
void shift(
    const sample* from, std::ptrdiff_t length, sample offset, const float* weights, sample* to);
//! How many samples are not zero.
std::ptrdiff_t count_nonzero(const sample* z, std::ptrdiff_t length);

//! z[n] *= weights[n]
void weigh(sample* z, const float* weights, std::ptrdiff_t length);

//! z[n] becomes zero where known[n] is.
void keep_known(sample* z, const sample* known, std::ptrdiff_t length);

//! The sum of |z|^2 over each `chunk` samples, the last of which may be fewer.
void chunk_energies(const sample* z, std::ptrdiff_t length, std::ptrdiff_t chunk, float* energies);

//! to[n] = from[n] * gain * exp(j frequency n). They may be the same.
void rotate(const sample* from,
            std::ptrdiff_t length,
            std::complex<double> gain,
            double frequency,
            sample* to);

} // namespace gr::bca::kernels
