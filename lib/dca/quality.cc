// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/quality.h"

#include "dca/evidence.h"
#include "dca/histogram.h"
#include "dca/precision.h"

#include <algorithm>
#include <cmath>
#include <complex>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

//! Deviations above noise at which an output counts as non-Gaussian.
constexpr double required_significance = 4;

//! Radians per deviation. Resolves 32 evenly spaced levels, and noise down to about -40 dB.
constexpr double highest_frequency = 32;
//! The characteristic function of a unit-variance output changes by at most this between steps.
constexpr double frequency_step = 0.125;
//! Standard errors taken off it. Chance exceeds this at one frequency in 200 000.
constexpr double sampling_margin = 3.5;

enum class ripple { counts, ignored };

double
interference(const MatrixXd& whitened, const contrast_function& contrast, const VectorXd& direction)
{
    const landscape here = survey(contrast, whitened, direction);
    // Discrete sources have extrema at uneven mixtures too, which only the law gives away.
    const double share = direction_covariance(whitened, direction, here).trace() +
                         here.slopes.cwiseQuotient(here.curvatures).squaredNorm() +
                         law_violation(whitened, direction).power;
    return share < 1 ? share : 1; // also where a flat contrast gave 0 / 0
}

//! The magnitude of the samples' characteristic function, with the spline's droop taken out.
double characteristic(const histogram& bins, double frequency)
{
    const double angle = frequency * bins.spacing();
    const std::complex<double> turn = std::polar(1.0, angle);
    std::complex<double> sum = 0;
    for (const double mass : bins.masses())
        sum = sum * turn + mass;
    return std::abs(sum) / std::pow(std::sin(angle / 2) / (angle / 2), 4);
}

/*!
 * Independent Gaussian noise of variance v multiplies a characteristic function, which is at most
 * 1, by exp(-v w^2 / 2). So its magnitude at every frequency w sets a ceiling on v.
 */
double noise_ceiling(const VectorXd& output,
                     double independent_samples,
                     Eigen::Index dimensions,
                     ripple trust)
{
    const histogram bins(output, 1 / highest_frequency);
    // A direction fitted to these samples has also fitted some of their noise.
    const double margin = (sampling_margin + std::sqrt(static_cast<double>(dimensions - 1))) /
                          std::sqrt(independent_samples);
    double ceiling = 1;
    double magnitude = 1;
    for (int step = 1; step * frequency_step <= highest_frequency; ++step) {
        const double frequency = step * frequency_step;
        magnitude =
            std::min(characteristic(bins, frequency), trust == ripple::counts ? 1.0 : magnitude);
        const double least = magnitude - margin;
        if (least > 0)
            ceiling = std::min(ceiling, -2 * std::log(least) / (frequency * frequency));
    }
    return ceiling;
}

} // namespace

double output_quality::sinr(bool trust_levels) const
{
    const double noise = trust_levels ? noise_ceiling : smooth_noise_ceiling;
    const double unwanted = std::min(interference + noise, 1.0);
    return non_gaussian ? (1 - unwanted) / unwanted : 0;
}

bool is_non_gaussian(const VectorXd& output, double samples, Eigen::Index dimensions)
{
    return significance(contrast_value({ bca::contrast::NON_GAUSSIANITY }, output), samples,
                        dimensions) > required_significance;
}

output_quality
assess(const MatrixXd& whitened, const contrast_function& contrast, const VectorXd& direction)
{
    const VectorXd unit = direction.normalized();
    const VectorXd output = whitened.transpose() * unit;
    const contrast_function distance{ bca::contrast::NON_GAUSSIANITY };
    const double samples = effective_samples(influence(distance, output));
    return { interference(whitened, contrast, unit),
             noise_ceiling(output, samples, whitened.rows(), ripple::counts),
             noise_ceiling(output, samples, whitened.rows(), ripple::ignored),
             is_non_gaussian(output, samples, whitened.rows()) };
}

} // namespace gr::bca::dca
