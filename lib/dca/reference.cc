// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/reference.h"

#include "dca/gaussian.h"

namespace gr::bca::dca {
namespace {

//! The Parzen estimate of the density at x.
double density(const Eigen::VectorXd& samples, double x, double variance)
{
    return gaussian(0, variance) *
           ((samples.array() - x).square() * (-1 / (2 * variance))).exp().mean();
}

} // namespace

double exact_contrast_value(const contrast_function& contrast, const Eigen::VectorXd& output)
{
    if (contrast.kind == bca::contrast::MOMENT) // eq. 39
        return output.array().abs().pow(contrast.beta).mean();

    const double window = std::pow(parzen_width(output.size()), 2);
    if (contrast.kind == bca::contrast::ENTROPY) // eq. 36, with the factor 1/T that it lacks
        return -output.unaryExpr([&](double x) { return std::log(density(output, x, window)); })
                    .mean();

    // eq. 37
    return output.unaryExpr([&](double x) { return density(output, x, 2 * window); }).mean() -
           2 * density(output, 0, 1 + window) + gaussian(0, 2);
}

} // namespace gr::bca::dca
