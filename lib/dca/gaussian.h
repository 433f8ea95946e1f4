// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <cmath>

namespace gr::bca::dca {

inline constexpr double pi = static_cast<double>(EIGEN_PI);

//! The density of a centred Gaussian.
inline double gaussian(double x, double variance)
{
    return std::exp(-x * x / (2 * variance)) / std::sqrt(2 * pi * variance);
}

//! Silverman's width of the Parzen window for samples of unit variance, as Caiafa uses it.
inline double parzen_width(Eigen::Index samples)
{
    constexpr double factor = 1.06;
    constexpr double exponent = -0.2;
    return factor * std::pow(static_cast<double>(samples), exponent);
}

} // namespace gr::bca::dca
