// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/newton_step.h"

#include "bca/box_size.h"
#include "bca/range_estimate.h"
#include "tracking/appraisal.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// A linear step means nothing beyond this length, which is a leak of -6 dB.
constexpr double longest_step = 0.5;
// The variance of a step that says nothing.
constexpr double no_knowledge = 1e6;
// In fewer samples than this, a row and a free-form model can fit each other better than the
// source does, and their step is less sure than it looks.
constexpr double overfitting_count = 150;
// An output 120 dB below its gain is silent.
constexpr double least_power = 1e-12;

// Few samples can crowd a face by chance. Its weight rests on a density this many deviations lower.
constexpr double density_caution = 2;
constexpr double clipped_range_share = 0.1;
// Outputs correlated by 0.3 or more have dependent sources.
constexpr double dependent_leak = 0.1;
constexpr double misled_share = 0.05;
constexpr double misled_depth = 0.4;
// A constellation's residual holds all that the faces know, and they are given a quarter of its
// say.
constexpr double range_share_beside_grid = 0.25;

//! The influence of the sum over the rails of weight * count * d range / d sample.
influence range_influence(const std::array<range_estimate, 2>& rails,
                          const Eigen::Array2d& weights,
                          block_shape block,
                          double caution)
{
    influence sum;
    for (int m = 0; m < 2; ++m) {
        const range_estimate& rail = rails[m];
        if (rail.valid()) {
            sum.slope += weights(m) * (rail.density - caution * rail.density_deviation) /
                         (rail.upper_count + rail.lower_count);
            sum.energy += weights(m) * weights(m) * block.count *
                          (1 / rail.upper_count + 1 / rail.lower_count);
            sum.along += weights(m) * rail.range();
        }
    }
    return sum;
}

//! The weight that makes a sum of independent influences most precise.
double precision_weight(const influence& term, double power)
{
    return term.curvature(power) > 0 ? term.curvature(power) / term.scatter(power) : 0;
}

} // namespace

influence newton_step::pull_output(int index,
                                   track& source,
                                   kernels::signal z,
                                   block_shape block,
                                   double distortion,
                                   const separator_settings& settings)
{
    const kernels::mutable_signal pull = d_pulls.mutable_row(index);
    source.reading = source.model.read(z, block, pull);
    source.reading.power = std::max(source.reading.power, least_power);
    const double power = source.reading.power;

    // Dependence on the others misleads a model of one output unless it fits closely, and a face
    // in proportion to its depth.
    const bool misled = source.leak > dependent_leak && !is_sharp(source);
    std::array<range_estimate, 2> rails;
    for (int m = 0; m < 2; ++m) {
        const double chosen = 1 - (1 - source.alpha[m]) * (misled ? misled_depth : 1);
        rails[m] =
            estimate_range(z.rail(m), z.padded, settings.alpha > 0 ? settings.alpha : chosen);
        d_ranges(m, index) = rails[m].range();
    }
    // Rows are kept at unit power, not at equal ranges. At their best scales, the objective weighs
    // the rails of each output as if it were the only one.
    Eigen::Array2d rail_weights = Eigen::Array2d::Zero();
    log_box_size(settings.objective, d_ranges.col(index), rail_weights);
    const influence range = range_influence(rails, rail_weights, block, 0);
    const influence cautious = range_influence(rails, rail_weights, block, density_caution);

    const influence& residual = source.reading.residual;
    // Where the receiver clips, the faces are partly its own.
    double range_weight =
        precision_weight(cautious, power) * (distortion > 0 ? clipped_range_share : 1);
    if (source.model.grid() != nullptr && source.reading.holds) {
        const double most = range_share_beside_grid * source.reading.information();
        range_weight *= cautious.information(power) > most ? most / cautious.information(power) : 1;
    }
    const double residual_weight =
        source.reading.holds
            ? precision_weight(residual, power) * (misled && range_weight > 0 ? misled_share : 1)
            : 0;
    std::array<kernels::pull_sums, 2> sums{};
    for (int m = 0; m < 2; ++m) {
        sums[m] = pull_range(z.rail(m), z.padded, block.count, rails[m],
                             range_weight * rail_weights(m), residual_weight, pull.rail(m));
    }
    // A range is blind to DC, which the box's midpoint shows instead, as well as its faces are
    // sharp.
    const double range_curvature = range_weight * range.curvature(power);
    const double curvature = range_curvature + residual_weight * residual.curvature(power);
    d_offset_pulls(index) = settings.remove_dc && curvature > 0 && !source.model.recognised()
                                ? complex(rails[0].midpoint(), rails[1].midpoint()) *
                                      (range_curvature * range_curvature / curvature)
                                : 0;
    d_pull_sums(index) = { sums[0].sum, sums[1].sum };
    return { range_weight * range.slope + residual_weight * residual.slope,
             (sums[0].energy + sums[1].energy) / block.count,
             range_weight * range.along + residual_weight * residual.along };
}

void newton_step::measure(ensemble& state,
                          observation& block,
                          const kernels::planar& outputs,
                          const separator_settings& settings)
{
    const int size = state.size();
    const block_shape shape{ block.length(), block.count() };
    d_pulls.resize(size, block.length());
    d_pull_sums.resize(size);
    d_offset_pulls.resize(size);
    d_influences.resize(size);
    d_ranges.resize(2, size);
    d_variances.resize(size);
    for (int i = 0; i < size; ++i) {
        d_influences[i] = pull_output(i, state.tracks[i], outputs.row(i), shape,
                                      state.noise.distortion(), settings);
    }
    block.correlate(d_pulls, d_pull_sums, d_gradient);
    multiply(state.rows, block.moments(), d_heard);

    for (int i = 0; i < size; ++i) {
        const track& source = state.tracks[i];
        const double power = source.reading.power;
        const double curvature = d_influences[i].curvature(power);
        if (!(curvature > 0) || !d_gradient.row(i).allFinite()) {
            d_gradient.row(i).setZero();
            d_variances(i) = no_knowledge;
            continue;
        }
        d_gradient.row(i) += d_offset_pulls(i) * block.moments().row(0);
        // The moments count the rounding floor as noise, and so must the gradient, or weights would
        // grow without bound where two antennas are the same.
        d_gradient.row(i).tail(block.inputs()) +=
            d_influences[i].slope *
            state.rows.row(i).tail(block.inputs()).cwiseProduct(block.floors().transpose());
        const complex linear_part = state.rows.row(i).dot(d_gradient.row(i)) / power;
        d_gradient.row(i) = (linear_part * d_heard.row(i) - d_gradient.row(i)) * (1 / curvature);
        d_variances(i) = source.step_colour * d_influences[i].scatter(power) /
                         (block.count() * curvature * curvature);
        if (source.model.grid() == nullptr) {
            d_variances(i) *= 1 + std::pow(overfitting_count / block.count(), 2);
        }
    }
    multiply_adjoint(d_gradient, state.whitener.transform(), d_whitened);
    for (int i = 0; i < size; ++i) {
        if (d_whitened.row(i).squaredNorm() > longest_step * longest_step) {
            d_whitened.row(i) *= longest_step / d_whitened.row(i).norm();
        }
    }
    state.objective_value = evaluate_objective(state.rows, settings.objective);
}

//! The objective with the outputs scaled to equal ranges.
double newton_step::evaluate_objective(const matrix& rows, objective kind)
{
    multiply_adjoint(d_heard, rows, d_output_moments);
    d_closest_pair = 0;
    double log_widths = 0;
    for (int i = 0; i < rows.rows(); ++i) {
        for (int j = 0; j < i; ++j) {
            const double powers = d_output_moments(i, i).real() * d_output_moments(j, j).real();
            d_closest_pair = std::max(d_closest_pair, std::norm(d_output_moments(i, j)) / powers);
        }
        const double width = std::max(d_ranges.col(i).sum(), least_power);
        d_ranges.col(i) /= width;
        log_widths += std::log(width);
    }
    d_range_weights.resize(d_ranges.size());
    const Eigen::Map<const Eigen::ArrayXd> ranges(d_ranges.data(), d_ranges.size());
    return factorise(d_output_moments) - 2 * log_widths -
           log_box_size(kind, ranges, d_range_weights);
}

} // namespace gr::bca
