// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/soft_ascent.h"

#include "bca/box_size.h"
#include "kernels/range.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca {
namespace {

// L-BFGS keeps this many secant pairs; more did not shorten the search.
constexpr std::size_t history_length = 7;
// No row moves further in one step, so that it cannot jump to another source.
constexpr double longest_step = 0.5;
// The search ends when the next step would move the rows by less than this, in mean square.
constexpr double negligible_step = 2e-5;

double inner(const matrix& a, const matrix& b) { return a.reshaped().dot(b.reshaped()).real(); }

//! Solves the Hessian at a separator. In the outputs' own coordinates it couples only entries
//! (i, j) and (j, i), and outside their span it is a constant.
matrix precondition(const matrix& gradient, const matrix& weights, const matrix& duals, int octaves)
{
    // The range's curvature is k - 1 times power over peak power, which is near this for QAM.
    constexpr double typical_fill = 0.6;
    const double h = typical_fill * (std::ldexp(1.0, octaves) - 1);
    const matrix relative = times_adjoint(gradient, weights);
    matrix step = times((h * relative - relative.adjoint()) / (h * h - 1), weights);
    if (weights.rows() < weights.cols()) {
        step += (gradient - times(relative, duals)) / h;
    }
    return step;
}

} // namespace

double soft_ascent::evaluate(const sample_block& whitened, const matrix& weights, int octaves)
{
    const int outputs = static_cast<int>(weights.rows());
    whitened.mix(weights, nullptr, d_outputs);
    d_scores.resize(outputs, whitened.length());
    d_midpoints.resize(outputs);
    const int rails = whitened.rails;
    Eigen::VectorXd score_scales(outputs);
    double log_sizes = 0;
    for (int i = 0; i < outputs; ++i) {
        Eigen::Array2d ranges = Eigen::Array2d::Zero();
        std::array<double, 2> midpoint{};
        for (int rail = 0; rail < 2; ++rail) {
            float* score = d_scores.mutable_row(i).rail(rail);
            if (rail == rails) {
                std::fill_n(score, d_scores.padded(), 0.0F);
                continue;
            }
            const kernels::soft_reach reach = kernels::score_softly(
                d_outputs.row(i).rail(rail), d_outputs.padded(), whitened.count, octaves, score);
            ranges(rail) = reach.upper + reach.lower;
            midpoint[rail] = (reach.upper - reach.lower) / 2;
        }
        d_midpoints(i) = { midpoint[0], midpoint[1] };
        Eigen::Array2d slopes = Eigen::Array2d::Zero();
        log_sizes += log_soft_box_size(d_kind, std::ldexp(1.0, octaves), ranges.head(rails),
                                       slopes.head(rails));
        // The larger slope scales the whole row later, which spares J2,1 a pass over the samples.
        score_scales(i) = slopes.maxCoeff() / rails;
        for (int rail = 0; rail < rails; ++rail) {
            if (slopes(rail) < slopes.maxCoeff()) {
                Eigen::ArrayXf::Map(d_scores.mutable_row(i).rail(rail),
                                    static_cast<Eigen::Index>(d_scores.padded())) *=
                    static_cast<float>(slopes(rail) / slopes.maxCoeff());
            }
        }
    }
    whitened.correlate(d_scores, d_correlation);
    matrix factor = times_adjoint(weights, weights);
    const double log_determinant = factorise(factor);
    matrix root;
    invert_lower(factor, root);
    multiply(root.adjoint(), times(root, weights), d_duals);
    d_gradient = d_duals - score_scales.asDiagonal() * d_correlation;
    return log_determinant / 2 - log_sizes / rails;
}

matrix soft_ascent::direction(const matrix& weights, int octaves) const
{
    matrix result = d_gradient;
    std::array<double, history_length> shares{};
    for (std::size_t k = d_history.size(); k-- > 0;) {
        shares[k] = inner(d_history[k].step, result) / d_history[k].curvature;
        result -= shares[k] * d_history[k].gradient_fall;
    }
    result = precondition(result, weights, d_duals, octaves);
    if (!d_history.empty()) {
        const secant& last = d_history.back();
        result *=
            last.curvature /
            inner(last.gradient_fall, precondition(last.gradient_fall, weights, d_duals, octaves));
    }
    for (std::size_t k = 0; k < d_history.size(); ++k) {
        const secant& pair = d_history[k];
        result += (shares[k] - inner(pair.gradient_fall, result) / pair.curvature) * pair.step;
    }
    return result;
}

void soft_ascent::climb(const sample_block& whitened, matrix& weights, int octaves, int evaluations)
{
    // A step that fails is cut by this much; one that meets no curvature is stretched by as much.
    constexpr double step_change = 3;
    d_history.clear();
    double value = evaluate(whitened, weights, octaves);
    matrix gradient = d_gradient;
    matrix step = direction(weights, octaves);
    const double negligible = negligible_step * static_cast<double>(weights.rows());
    for (int spent = 1; spent < evaluations && step.squaredNorm() > negligible; ++spent) {
        step *= std::min(1.0, longest_step / step.rowwise().norm().maxCoeff());
        const matrix trial = weights + step;
        const double trial_value = evaluate(whitened, trial, octaves);
        if (!(trial_value > value)) {
            step /= step_change;
            continue;
        }
        secant pair{ step, gradient - d_gradient, 0 };
        pair.curvature = inner(pair.step, pair.gradient_fall);
        weights = trial;
        value = trial_value;
        gradient = d_gradient;
        if (pair.curvature <= 0) { // on the way off a saddle
            step *= step_change;
            continue;
        }
        if (d_history.size() == history_length) {
            d_history.pop_front();
        }
        d_history.push_back(std::move(pair));
        step = direction(weights, octaves);
    }
    weights.rowwise().normalize();
}

} // namespace gr::bca
