// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/solver.h"

#include "bca/ascent.h"
#include "bca/soft_ascent.h"
#include "dca/increments.h"
#include "dca/separate.h"
#include "estimation/assignment.h"

#include <algorithm>

namespace gr::bca::real {
namespace {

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

} // namespace

solver::solver(const matrix& whitened, const separator_settings& settings)
    : d_samples(whitened), d_settings(settings)
{
    if (settings.method == method::BCA) {
        d_block.assign(whitened.cast<complex>(), 1);
    }
}

solution solver::search() const
{
    if (d_settings.method == method::DCA) {
        return rate_components(
            dca::separate(d_samples, { d_settings.contrast, d_settings.beta }).rows());
    }
    const int size = d_block.rows();
    // A symmetric mixture's principal components lie on a saddle, so the start is turned off them.
    constexpr double start_turn = 0.1;
    bca::matrix first = bca::matrix::Identity(size, size);
    first.diagonal(1).setConstant(start_turn);
    orthonormalise_rows(first);
    solution best = climb_from(first, lowest_octave);
    const int restarts = std::min(static_cast<int>(restart_samples / d_block.count), most_restarts);
    for (int restart = 0;
         restart < restarts && count_locked(best.outputs) < count_non_gaussian(best.outputs);
         ++restart) {
        bca::matrix start = random_matrix(size, size, 1, restart);
        orthonormalise_rows(start);
        solution other = climb_from(start, lowest_octave + restart % 3);
        if (std::pair(count_locked(other.outputs), other.objective_value) >
            std::pair(count_locked(best.outputs), best.objective_value)) {
            best = std::move(other);
        }
    }
    return refine(std::move(best), {});
}

solution solver::follow(const matrix& rows) const
{
    if (d_settings.method == method::DCA) {
        return rate_components(
            dca::update(d_samples, { d_settings.contrast, d_settings.beta }, rows).rows());
    }
    return refine(fit_box(rows.cast<complex>(), true), rows);
}

solution solver::climb_from(bca::matrix weights, int first_octave) const
{
    sample_block excerpt;
    excerpt.assign_excerpt(d_block, soft_samples_for_each_source * d_block.rows());
    soft_ascent ascent(d_settings.objective);
    for (int octave = first_octave; octave <= highest_octave; ++octave) {
        ascent.climb(excerpt, weights, octave, evaluations_for_each_octave);
    }
    return fit_box(weights, false);
}

solution solver::fit_box(const bca::matrix& start, bool warm) const
{
    bca_objective objective(d_block, d_settings.objective, d_settings.alpha);
    const bca::matrix weights =
        ascend(objective, balance(objective, start), warm ? warm_steps() : cold_steps());
    solution found{ {}, objective.evaluate(weights) };
    for (int i = 0; i < weights.rows(); ++i) {
        found.outputs.push_back(rate(d_samples, weights.row(i).real()));
        found.outputs.back().alpha = objective.alphas()(i);
    }
    return found;
}

solution solver::rate_components(const matrix& rows) const
{
    const dca::contrast_function contrast{ d_settings.contrast, d_settings.beta };
    solution found;
    for (const auto& row : rows.rowwise()) {
        found.outputs.push_back(rate(d_samples, row, contrast));
        found.objective_value +=
            dca::contrast_value(contrast, d_samples.transpose() * found.outputs.back().direction);
    }
    return found;
}

//! Outputs without sharp faces give way to the sources that show in the increments, if any do.
//! Discrete ones stay: their levels say more than their increments, which double the noise.
solution solver::refine(solution found, const matrix& warm_rows) const
{
    const int size = d_block.rows();
    if (!d_settings.refine || count_locked(found.outputs) == size) {
        return found;
    }
    const auto jumping = dca::find_jumping_sources(d_samples, warm_rows);
    matrix likeness = matrix::Zero(size, size);
    for (int k = 0; k < static_cast<int>(jumping.size()); ++k) {
        likeness.row(k) = (directions(found.outputs) * jumping[k].direction).cwiseAbs();
    }
    const std::vector<int> replaced = best_assignment(likeness);
    for (std::size_t k = 0; k < jumping.size(); ++k) {
        output& each = found.outputs[replaced[k]];
        const bool symbols = each.faces.discrete && within_lock(each.faces.hidden, false);
        if (!symbols && (!each.bounded || jumping.size() == replaced.size())) {
            const double alpha = each.alpha;
            each = with_isolation(rate(d_samples, jumping[k].direction), jumping[k].quality);
            each.alpha = alpha;
        }
    }
    return found;
}

} // namespace gr::bca::real
