// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels on one or two signals. A result may overwrite an operand.

#include "kernels/planar.h"

#include <complex>

namespace gr::bca::kernels {

//! The sum of a[n + lag] conj(b[n]).
std::complex<double> lagged_product(signal a, signal b, std::size_t lag);

//! The sum of z.
std::complex<double> sum(signal z);

//! to = z^2.
void square(signal z, mutable_signal to);

//! to = |z|^2.
void squared_modulus(signal z, mutable_signal to);

//! to = a + gain * b.
void add_scaled(signal a, float gain, signal b, mutable_signal to);

//! to = z, faded in and out over the first and last `ramp` of its `length` samples.
void taper(signal z, std::size_t length, float ramp, mutable_signal to);

} // namespace gr::bca::kernels
