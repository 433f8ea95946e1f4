// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Cholesky's factorisation and its substitutions. Eigen's gives up at a pivot that rounding has
// pushed below zero, and is bound to the instructions of the build.

#include <complex>
#include <cstddef>

namespace gr::bca::kernels {

//! Column-major, without gaps.
struct square_view {
    const std::complex<double>* data;
    std::ptrdiff_t size;
};

//! Overwrites a Hermitian matrix, given by its lower triangle, with L below the diagonal and L^T
//! above it. A column that the earlier ones explain is left with its diagonal alone.
void factorise(std::complex<double>* hermitian, std::ptrdiff_t size);

//! x becomes L^-1 x, or L^-T x if `transposed`, with the first `length` rows and columns of L.
void substitute(square_view factor,
                bool transposed,
                std::complex<double>* x,
                std::ptrdiff_t length);

} // namespace gr::bca::kernels
