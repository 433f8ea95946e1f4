// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels that split one output into what a model of its source explains and a residual.

#include "kernels/planar.h"

#include <array>
#include <complex>

namespace gr::bca::kernels {

//! Points on a centred rectangular grid that turns with a carrier, in Gaussian noise.
struct grid {
    int levels_re;
    int levels_im;
    float spacing;
    float rail_variance; //!< of the noise; 0 asks for hard decisions
    double phase;        //!< radians, at sample `middle`
    double frequency;    //!< radians a sample
    double middle;
};

//! With s the expected point given the sample, and e = z - s:
struct grid_sums {
    double residual_energy;     //!< |e|^2
    double point_energy;        //!< |s|^2
    double doubt;               //!< the variance of s
    std::complex<double> along; //!< e conj(s)
    double twist;               //!< (n - middle) Im(e conj(s))
};

grid_sums grid_residual(signal z, const grid& points, mutable_signal residual);

inline constexpr int max_rings = 3;
//! Ascending; repeat the last for fewer rings.
using ring_radii = std::array<float, max_rings>;

struct ring_sums {
    std::array<double, max_rings> count;
    std::array<double, max_rings> excess; //!< |z| less the radius of the nearest ring
    double residual_energy;
};

//! The residual is z less the nearest point on a ring.
ring_sums ring_residual(signal z, const ring_radii& radii, mutable_signal residual);

//! Envelope models are polynomials in t = (|z|^2 - 1) / (|z|^2 + 1), which no outlier can blow up.
inline constexpr int envelope_terms = 5;
using envelope_polynomial = std::array<float, envelope_terms>;

struct envelope_moments {
    std::array<double, envelope_terms + 1> plain;        //!< t^k
    double held;                                         //!< samples at the ceiling
    std::array<double, 2 * envelope_terms - 1> weighted; //!< |z|^2 t^k
};

//! t is held at `ceiling`. The plain moments then count only samples below it.
envelope_moments sum_envelope_moments(signal z, float ceiling);

struct envelope_sums {
    double residual_energy;
    double along;  //!< Re(residual conj(z))
    double gain;   //!< h(t)
    double bend;   //!< |z|^2 dh / d|z|^2
    double energy; //!< |z|^2
    double ripple; //!< (|z|^2 - 1)^2
    double skew;   //!< (|z|^2 - 1)^3
};

//! The residual is h(t) z, with t held at `ceiling`.
envelope_sums
envelope_residual(signal z, const envelope_polynomial& h, float ceiling, mutable_signal residual);

} // namespace gr::bca::kernels
