// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The product of small complex matrices in double precision. Eigen fixes its instructions at
// compile time, which made these products half of the work in each block.

#include <complex>
#include <cstddef>

namespace gr::bca::kernels {

//! Column-major.
struct dense_view {
    const std::complex<double>* data;
    std::ptrdiff_t rows;
    std::ptrdiff_t columns;
    std::ptrdiff_t stride;
};

//! product = a b, or a b^H if `adjoint`. It is column-major, without gaps, and not an operand.
void multiply(dense_view a, dense_view b, bool adjoint, std::complex<double>* product);

} // namespace gr::bca::kernels
