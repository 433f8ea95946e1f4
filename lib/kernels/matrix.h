// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels that treat all rows of a block at once.

#include "kernels/planar.h"

#include <complex>

namespace gr::bca::kernels {

using sample = std::complex<float>;

//! The most rows that a block may have.
inline constexpr int max_rows = 256;

//! z = weights * y + offsets. The weights are column-major, one row for each output.
struct affine_map {
    const std::complex<double>* weights;
    const std::complex<double>* offsets;
    int outputs;
};

//! to = from - origin where `kept` (padded) is not zero, else 0. Returns the sum of `to`.
std::complex<double> deinterleave(
    const sample* from, std::size_t length, sample origin, const float* kept, mutable_signal to);

//! Writes `length` samples. What is not finite becomes zero.
void interleave(signal from, std::size_t length, sample* to);

//! Applies the map, with zeros where `kept` (padded) is zero. `to` has been sized.
void mix(const affine_map& map, const planar& from, const float* kept, planar& to);

//! Applies the map into streams of from.length() samples. What is not finite becomes zero.
void mix_to_streams(const affine_map& map, const planar& from, sample* const* to);

//! sums(i, j) = the sum of a_i conj(b_j), column-major with the given column stride.
void correlate(const planar& a, const planar& b, std::complex<double>* sums, std::size_t stride);

//! Samples begin to end, both multiples of planar::granule.
struct stretch {
    std::size_t begin;
    std::size_t end;
};

//! correlate(a, a) over a stretch, for about half the work.
void autocorrelate(const planar& a, stretch part, std::complex<double>* sums, std::size_t stride);

//! energy[n] = the sum over the rows of |a_i[n]|^2, up to a.padded().
void column_energy(const planar& a, float* energy);

} // namespace gr::bca::kernels
