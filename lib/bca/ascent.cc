// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/ascent.h"

#include "bca/box_size.h"
#include "bca/range_estimate.h"

#include <cmath>
#include <vector>

namespace gr::bca {

bca_objective::bca_objective(const sample_block& whitened, objective kind, double alpha)
    : d_block(whitened), d_kind(kind), d_given_alpha(alpha)
{
}

void bca_objective::choose_alphas(const matrix& weights)
{
    d_alphas.setConstant(weights.rows() * rails(), d_given_alpha);
    if (d_given_alpha > 0) {
        return;
    }
    d_block.mix(weights, nullptr, d_outputs);
    for (int m = 0; m < d_alphas.size(); ++m) {
        const int output = m / rails();
        d_alphas(m) = choose_alpha(d_outputs.row(output).rail(m % rails()), d_outputs.padded(),
                                   d_block.count, weights.row(output).squaredNorm() / rails());
    }
}

double bca_objective::evaluate(const matrix& weights)
{
    const int outputs = static_cast<int>(weights.rows());
    if (d_alphas.size() != outputs * rails()) {
        choose_alphas(weights);
    }
    d_block.mix(weights, nullptr, d_outputs);
    d_pulls.resize(outputs, d_block.length());

    std::vector<range_estimate> estimates(2 * static_cast<std::size_t>(outputs));
    Eigen::ArrayXd ranges(outputs * rails());
    for (int m = 0; m < ranges.size(); ++m) {
        range_estimate& estimate = estimates[2 * (m / rails()) + m % rails()];
        estimate = estimate_range(d_outputs.row(m / rails()).rail(m % rails()), d_outputs.padded(),
                                  d_alphas(m));
        ranges(m) = estimate.range();
    }
    Eigen::ArrayXd range_weights(ranges.size());
    const double box = log_box_size(d_kind, ranges, range_weights);

    d_widths = ranges.reshaped(rails(), outputs).colwise().sum().transpose();
    d_midpoints.resize(outputs);
    for (int i = 0; i < outputs; ++i) {
        for (int rail = 0; rail < 2; ++rail) {
            pull_range(d_outputs.row(i).rail(rail), d_outputs.padded(), d_block.count,
                       estimates[2 * i + rail],
                       rail < rails() ? range_weights(i * rails() + rail) : 0, 0,
                       d_pulls.mutable_row(i).rail(rail));
        }
        d_midpoints(i) = { estimates[2 * i].midpoint(), estimates[2 * i + 1].midpoint() };
    }
    d_block.correlate(d_pulls, d_subgradient);

    // Each entry of W stands in psi(W) once for each rail; the projection is their mean.
    const matrix covariance = times_adjoint(weights, weights);
    d_subgradient = times(inverse(covariance), weights) - d_subgradient / rails();
    return rails() * log_abs_determinant(covariance) / 2 - box;
}

matrix balance(bca_objective& objective, const matrix& weights)
{
    objective.evaluate(weights);
    if (!(objective.widths().minCoeff() > 0)) {
        return weights;
    }
    const matrix balanced = objective.widths().cwiseInverse().asDiagonal() * weights;
    return balanced * (std::sqrt(static_cast<double>(weights.rows())) / balanced.norm());
}

step_rule geometric_steps(double first, double last, int iterations)
{
    return { iterations, [=](int iteration) {
                return first * std::pow(last / first, iteration / std::max(iterations - 1.0, 1.0));
            } };
}

matrix ascend(bca_objective& objective,
              matrix weights,
              const step_rule& rule,
              const iterate_observer& observe)
{
    // The faces sharpen as the interference falls, and alpha follows them this often.
    constexpr int iterations_for_each_alpha = 10;
    const double size = weights.norm();
    for (int iteration = 0;; ++iteration) {
        if (iteration % iterations_for_each_alpha == 0) {
            objective.choose_alphas(weights);
        }
        const double value = objective.evaluate(weights);
        if (observe) {
            observe(weights, value);
        }
        if (iteration == rule.iterations || !objective.subgradient().allFinite()) {
            return weights;
        }
        weights += rule.step(iteration) * objective.subgradient();
        weights *= size / weights.norm();
    }
}

} // namespace gr::bca
