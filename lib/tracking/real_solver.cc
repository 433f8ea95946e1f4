// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/real_solver.h"

#include "bca/ascent.h"
#include "bca/soft_ascent.h"
#include "dca/evidence.h"
#include "dca/increments.h"
#include "dca/quality.h"
#include "dca/separate.h"
#include "estimation/assignment.h"
#include "tracking/quality.h"

#include <algorithm>

namespace gr::bca {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The soft range's order is 2^octave: the lowest finds the basin, the highest suits dependence.
constexpr int lowest_octave = 2;
constexpr int highest_octave = 6;
constexpr int evaluations_for_each_octave = 60;
constexpr std::size_t soft_samples_for_each_source = 1024;
// Restarts are allowed this many samples in all: only short blocks have false maxima.
constexpr double restart_samples = 4096;
constexpr int most_restarts = 6;

// The first step has to cover what the start may be off by, and the last sets the noise that the
// iteration leaves. Without noise, the extremes of a long block are good for 70 dB and more.
step_rule cold_steps() { return geometric_steps(0.1, 1e-5, 200); }
step_rule warm_steps() { return geometric_steps(0.02, 1e-4, 40); }

double disturbance_of(double unwanted_share)
{
    return unwanted_share / std::max(1 - unwanted_share, unwanted_share / unknown_disturbance);
}

//! Takes in what a contrast says of the output's own samples, or of their increments.
void add_contrast_evidence(real_output& output, const dca::output_quality& quality)
{
    const double interference = std::max(quality.interference, output.faces.hidden);
    const bool clean = within_lock(disturbance_of(interference), false);
    output.isolated = clean && quality.sinr() > 0;
    output.evident = output.evident || output.isolated;
    output.unmixed = clean && output.evident;
}

} // namespace

int real_solution::locked_count() const
{
    const auto locked = [](const real_output& output) { return output.locked(); };
    return static_cast<int>(std::count_if(outputs.begin(), outputs.end(), locked));
}

int real_solution::evident_count() const
{
    const auto evident = [](const real_output& output) { return output.evident; };
    return static_cast<int>(std::count_if(outputs.begin(), outputs.end(), evident));
}

real_solver::real_solver(const sample_block& whitened, const separator_settings& settings)
    : d_block(whitened), d_settings(settings), d_samples(whitened.to_matrix().real())
{
}

real_solution real_solver::search() const
{
    if (d_settings.method == method::DCA) {
        return rate_components(
            dca::separate(d_samples, { d_settings.contrast, d_settings.beta }).rows());
    }
    const int size = d_block.rows();
    real_solution best = climb_from(matrix::Identity(size, size), lowest_octave);
    const int restarts = std::min(static_cast<int>(restart_samples / d_block.count), most_restarts);
    for (int restart = 0; restart < restarts && best.locked_count() < best.evident_count();
         ++restart) {
        matrix start = random_matrix(size, size, 1, restart);
        orthonormalise_rows(start);
        real_solution other = climb_from(start, lowest_octave + restart % 3);
        if (std::pair(other.locked_count(), other.objective_value) >
            std::pair(best.locked_count(), best.objective_value)) {
            best = std::move(other);
        }
    }
    sharpen(best, {});
    return best;
}

real_solution real_solver::follow(const MatrixXd& rows) const
{
    if (d_settings.method == method::DCA) {
        return rate_components(
            dca::update(d_samples, { d_settings.contrast, d_settings.beta }, rows).rows());
    }
    real_solution solution = fit_box(rows.cast<complex>(), true);
    sharpen(solution, rows);
    return solution;
}

real_solution real_solver::climb_from(matrix weights, int first_octave) const
{
    sample_block excerpt;
    excerpt.assign_excerpt(d_block, soft_samples_for_each_source * d_block.rows());
    soft_ascent ascent;
    for (int octave = first_octave; octave <= highest_octave; ++octave) {
        ascent.climb(excerpt, weights, octave, evaluations_for_each_octave);
    }
    return fit_box(weights, false);
}

real_solution real_solver::fit_box(const matrix& start, bool warm) const
{
    bca_objective objective(d_block, d_settings.objective, d_settings.alpha);
    const matrix weights =
        ascend(objective, balance(objective, start), warm ? warm_steps() : cold_steps());
    real_solution solution{ {}, objective.evaluate(weights) };
    for (int i = 0; i < weights.rows(); ++i) {
        solution.outputs.push_back(rate(weights.row(i).real()));
        solution.outputs.back().alpha = objective.alphas()(i);
    }
    return solution;
}

real_solution real_solver::rate_components(const MatrixXd& rows) const
{
    const dca::contrast_function contrast{ d_settings.contrast, d_settings.beta };
    real_solution solution;
    for (const auto& row : rows.rowwise()) {
        real_output output = rate(row);
        const dca::output_quality quality = dca::assess(d_samples, contrast, output.direction);
        add_contrast_evidence(output, quality);
        // Levels too faint to be examined prove nothing.
        const double sinr = quality.sinr(output.faces.discrete);
        if (sinr * output.disturbance > 1) {
            output.disturbance = std::max(1 / sinr, disturbance_of(output.faces.hidden));
        }
        solution.objective_value +=
            dca::contrast_value(contrast, d_samples.transpose() * output.direction);
        solution.outputs.push_back(std::move(output));
    }
    return solution;
}

real_output real_solver::rate(const VectorXd& direction) const
{
    real_output output;
    output.direction = direction.normalized();
    const VectorXd samples = d_samples.transpose() * output.direction;
    output.independent_samples = dca::effective_samples(samples);
    const Eigen::Index pairs = samples.size() - 1;
    output.smoothness = samples.head(pairs).dot(samples.tail(pairs)) / d_block.count;
    output.faces =
        read_faces(d_samples, output.direction, output.independent_samples / d_block.count);
    output.disturbance = disturbance_of(output.faces.unwanted);
    output.bounded = within_lock(output.disturbance, false);
    output.evident = output.bounded || dca::is_non_gaussian(samples, d_block.count, d_block.rows());
    return output;
}

//! Outputs without sharp faces give way to the sources that show in the increments, if any do.
//! Discrete ones stay: their levels say more than their increments, which double the noise.
void real_solver::sharpen(real_solution& solution, const MatrixXd& warm_rows) const
{
    const int size = d_block.rows();
    if (!d_settings.refine || solution.locked_count() == size) {
        return;
    }
    const std::vector<dca::jumping_source> found = dca::find_jumping_sources(d_samples, warm_rows);
    MatrixXd likeness = MatrixXd::Zero(size, size);
    for (int k = 0; k < static_cast<int>(found.size()); ++k) {
        for (int i = 0; i < size; ++i) {
            likeness(k, i) = std::abs(found[k].direction.dot(solution.outputs[i].direction));
        }
    }
    const std::vector<int> replaced = best_assignment(likeness);
    for (std::size_t k = 0; k < found.size(); ++k) {
        real_output& output = solution.outputs[replaced[k]];
        const bool symbols = output.faces.discrete && within_lock(output.faces.hidden, false);
        if (!symbols && (!output.bounded || found.size() == replaced.size())) {
            const double alpha = output.alpha;
            output = rate(found[k].direction);
            output.alpha = alpha;
            add_contrast_evidence(output, found[k].quality);
        }
    }
}

} // namespace gr::bca
