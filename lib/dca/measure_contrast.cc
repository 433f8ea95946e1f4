// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/measure_contrast.h>

#include "dca/contrast.h"

#include <cmath>
#include <stdexcept>

namespace gr::bca {

double measure_contrast(const double* samples, std::size_t count, contrast kind, double beta)
{
    const Eigen::Map<const Eigen::VectorXd> given(samples, static_cast<Eigen::Index>(count));
    if (count == 0 || !given.allFinite() || given.minCoeff() == given.maxCoeff())
        throw std::invalid_argument("samples must be finite and not all the same");
    if (!(beta > 0) || std::isinf(beta))
        throw std::invalid_argument("beta must be finite and above 0");
    const Eigen::VectorXd centred = given.array() - given.mean();
    return dca::contrast_value({ kind, beta }, centred.stableNormalized() * std::sqrt(count));
}

} // namespace gr::bca
