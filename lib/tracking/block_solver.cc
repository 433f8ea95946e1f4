// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/block_solver.h"

#include "bca/ascent.h"

namespace gr::bca {
namespace {

// The first step has to cover what the start may be off by, and the last sets the noise that the
// iteration leaves: -60 dB.
constexpr double first_cold_step = 0.1;
constexpr double first_warm_step = 0.02;
constexpr double last_step = 0.001;
constexpr int cold_iterations = 200;
constexpr int warm_iterations = 30;

} // namespace

matrix whitened_rows::on_inputs(const matrix& whitening) const
{
    matrix rows = times(weights, whitening);
    rows.col(0) += offsets;
    return rows;
}

bool uses_block_solver(const separator_settings& settings) { return !settings.refine; }

whitened_rows solve_block(const sample_block& whitened,
                          const matrix& start,
                          bool warm,
                          const separator_settings& settings)
{
    bca_objective objective(whitened, settings.objective, settings.alpha);
    const step_rule rule = warm ? geometric_steps(first_warm_step, last_step, warm_iterations)
                                : geometric_steps(first_cold_step, last_step, cold_iterations);
    const matrix weights = ascend(objective, balance(objective, start), rule);
    // The box's centre is a far better guess of DC than the mean of a few symbols.
    return { weights, -objective.midpoints() * (settings.remove_dc ? 1 : 0) };
}

} // namespace gr::bca
