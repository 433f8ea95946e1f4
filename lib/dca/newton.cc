// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/newton.h"

#include "dca/geometry.h"

#include <limits>
#include <optional>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

//! Radians. Neighbouring extrema of independent sources lie pi/4 apart: a step must not skip one.
constexpr double longest_step = 0.35;
//! Radians. Convergence is quadratic, so a last step this short leaves an error below -100 dB.
constexpr double tolerance = 3e-4;
//! Enough to cross the sphere several times; a search that takes longer wanders in noise.
constexpr int max_iterations = 25;

//! Eq. 40. The floor under the curvatures bounds the step where the paper's would diverge.
VectorXd newton_step(const landscape& here, double sign)
{
    const double least = here.slopes.norm() / longest_step + std::numeric_limits<double>::min();
    return sign *
           (here.axes * here.slopes.cwiseQuotient(here.curvatures.cwiseAbs().cwiseMax(least)));
}

//! Halves the step until it improves the contrast.
std::optional<component> improve(const contrast_function& contrast,
                                 const MatrixXd& whitened,
                                 const component& from,
                                 VectorXd step,
                                 double sign)
{
    for (; step.norm() >= tolerance; step /= 2) {
        const VectorXd direction = (from.direction + step).normalized();
        const double value = contrast_value(contrast, whitened.transpose() * direction);
        if (sign * (value - from.value) > 0)
            return component{ direction, value };
    }
    return std::nullopt;
}

} // namespace

landscape
survey(const contrast_function& contrast, const MatrixXd& whitened, const VectorXd& direction)
{
    const expansion local = expand(contrast, whitened, direction);
    const MatrixXd tangents = complement(direction);
    const eigensystem principal = decompose(tangents.transpose() * local.hessian * tangents);
    const MatrixXd axes = tangents * principal.vectors;
    // A great circle bends inward, against the radial part of the gradient.
    return { local.value, axes, axes.transpose() * local.gradient,
             principal.values.array() - direction.dot(local.gradient), local.scores };
}

component find_extremum(const contrast_function& contrast,
                        const MatrixXd& whitened,
                        const VectorXd& start,
                        extremum wanted)
{
    const auto sign = static_cast<double>(wanted);
    component current{ start.normalized() };
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        const landscape here = survey(contrast, whitened, current.direction);
        current.value = here.value;
        const VectorXd step = newton_step(here, sign);
        if (const auto better = improve(contrast, whitened, current, step, sign)) {
            current = *better;
            continue;
        }
        if (step.norm() < tolerance) {
            current.direction = (current.direction + step).normalized();
            current.value = contrast_value(contrast, whitened.transpose() * current.direction);
        }
        if ((sign * here.curvatures.array() < 0).all())
            current.kind = wanted;
        break;
    }
    return current;
}

} // namespace gr::bca::dca
