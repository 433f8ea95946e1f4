// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/significance.h"

#include <boost/math/special_functions/erf.hpp>

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

//! Wilson and Hilferty's cube. It errs toward fewer alarms, and is fast enough for every block.
double gamma_quantile(double shape, double deviations)
{
    const double variance = 1 / (9 * std::max(shape, 0.5));
    const double root = std::max(1 - variance + deviations * std::sqrt(variance), 0.0);
    return std::max(shape, 0.5) * root * root * root;
}

} // namespace

double gaussian_quantile(double probability)
{
    namespace policies = boost::math::policies;
    return M_SQRT2 * boost::math::erfc_inv(2 * probability,
                                           policies::policy<policies::promote_double<false>>());
}

double chance_gain(double parameters, double probability)
{
    return gamma_quantile(parameters, gaussian_quantile(probability));
}

double least_chance_gain(double parameters, double probability)
{
    return gamma_quantile(parameters, -gaussian_quantile(probability));
}

} // namespace gr::bca
