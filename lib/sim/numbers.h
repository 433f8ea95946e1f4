// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>
#include <complex>

namespace gr::bca::sim {

using sample = std::complex<float>;

inline constexpr double two_pi = 2 * M_PI;

inline double amplitude_from_db(double db) { return std::pow(10.0, db / 20); }

//! Without std::complex's care for infinities, which keeps loops from being vectorised.
template <typename Real>
std::complex<Real> times(std::complex<Real> a, std::complex<Real> b)
{
    return { a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real() };
}

} // namespace gr::bca::sim
