// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/ascent.h"

#include "bca/box_size.h"
#include "bca/range_estimate.h"
#include "bca/ties.h"

#include <cmath>
#include <vector>

namespace gr::bca {
namespace {

//! Whether an output is correlated with another by more than chance and its own errors explain.
bool is_correlated(const matrix& weights, int output, double count)
{
    constexpr double chance_deviations = 4;
    constexpr double of_errors = 0.05;
    const matrix unit = weights.rowwise().normalized();
    Eigen::VectorXd correlations = times_adjoint(unit, unit.row(output)).cwiseAbs();
    correlations(output) = 0;
    return correlations.maxCoeff() > std::max(chance_deviations / std::sqrt(count), of_errors);
}

/*!
 * Real sources often have sharp edges, where nothing beats the extremes, or depend on each other.
 * A deep face then leans toward the other sources, so it may reach only halfway through the blur.
 */
double limit_alpha(double alpha, double blur, bool correlated)
{
    return blur == 0 || correlated ? std::max(alpha, 1 - blur / 2) : alpha;
}

} // namespace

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
        const float* rail = d_outputs.row(output).rail(m % rails());
        d_alphas(m) = choose_alpha(rail, d_outputs.padded(), d_block.count,
                                   weights.row(output).squaredNorm() / rails());
        if (rails() == 1) {
            d_alphas(m) =
                limit_alpha(d_alphas(m), edge_blur(rail, d_outputs.padded(), d_block.count),
                            is_correlated(weights, output, d_block.count));
        }
    }
}

double bca_objective::evaluate(const matrix& weights)
{
    const int outputs = static_cast<int>(weights.rows());
    if (d_alphas.size() != outputs * rails()) {
        choose_alphas(weights);
    }
    d_block.mix(weights, nullptr, d_outputs);
    d_scores.resize(outputs, d_block.length());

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
            const range_estimate& estimate = estimates[2 * i + rail];
            const int m = i * rails() + rail;
            float* score = d_scores.mutable_row(i).rail(rail);
            score_range(d_outputs.row(i).rail(rail), d_outputs.padded(), d_block.count, estimate,
                        rail < rails() ? range_weights(m) : 0, 0, score);
            if (estimate.upper_count + estimate.lower_count > 2 && d_alphas(m) == 1) {
                centre_ties(d_block, score);
            }
        }
        d_midpoints(i) = { estimates[2 * i].midpoint(), estimates[2 * i + 1].midpoint() };
    }
    d_block.correlate(d_scores, d_subgradient);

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
    // A subgradient this much smaller than the weights is rounding.
    constexpr double stationary = 1e-4;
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
        if (objective.subgradient().norm() * size > stationary) {
            weights += rule.step(iteration) * objective.subgradient();
        } else { // a saddle lets go of any nudge, and a separator draws it back
            const matrix nudge =
                random_matrix(static_cast<int>(weights.rows()), static_cast<int>(weights.cols()),
                              objective.rails(), iteration);
            weights += rule.step(iteration) / nudge.norm() * nudge;
        }
        weights *= size / weights.norm();
    }
}

} // namespace gr::bca
