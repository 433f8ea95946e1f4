// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/tap_search.h"

#include "estimation/echoes.h"
#include "tracking/appraisal.h"
#include "tracking/block_solver.h"
#include "tracking/delay_line.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// A filter has more weights than a block has extreme samples, so the range stays soft.
constexpr int lowest_octave = 2;
constexpr int highest_octave = 3;
constexpr int evaluations_for_each_octave = 100;
constexpr std::size_t most_samples = 16384;
// Starts for each transmitter, unless one ends sharp.
constexpr int most_attempts = 3;
// Outputs whose squared correlations add up to this over all lags carry one transmitter.
constexpr double tied_share = 0.3;
// A row that has kept this share of its output is on the same transmitter and delay.
constexpr double kept_share = 0.5;
// A direction belongs to a transmitter whose delays explain more than this share of it.
constexpr double explained_share = 0.5;

//! to[n] = from[n - lag], with zeros shifted in.
void delay(kernels::signal from, std::size_t length, int lag, kernels::mutable_signal to)
{
    const std::size_t shift = std::min<std::size_t>(std::abs(lag), length);
    for (int rail = 0; rail < 2; ++rail) {
        std::fill_n(to.rail(rail), length, 0.0F);
        std::copy_n(from.rail(rail) + (lag < 0 ? shift : 0), length - shift,
                    to.rail(rail) + (lag < 0 ? 0 : shift));
    }
}

} // namespace

ensemble tap_search::run(const ensemble& known)
{
    d_rows.resize(0, d_space.block().inputs() + 1);
    d_basis.setIdentity(d_space.rank(), d_space.rank());
    int next_known = 0;
    while (d_basis.rows() > 0 && d_rows.rows() < d_settings.num_inputs) {
        d_rest.mix_from(d_space.whitened(), d_basis);
        d_excerpt.assign_excerpt(d_rest, most_samples);
        const std::optional<ensemble> found = find_next(known.rows, next_known);
        if (!found) {
            break;
        }
        d_rows.conservativeResize(d_rows.rows() + 1, Eigen::NoChange);
        d_rows.bottomRows(1) = found->rows;
        take_out(found->rows);
    }
    return d_space.assemble(d_rows);
}

std::optional<ensemble> tap_search::find_next(const matrix& known_rows, int& next_known)
{
    while (next_known < known_rows.rows()) {
        // A transmitter that is still there keeps its delay.
        const matrix row = known_rows.row(next_known++);
        ensemble found = climb(d_space.whiten(row));
        const double kept =
            times_adjoint(d_space.whiten(found.rows), d_space.whiten(row)).squaredNorm();
        if (found.tracks[0].locked && kept > kept_share && is_new(found)) {
            return found;
        }
    }
    std::optional<ensemble> best;
    for (int attempt = 0; attempt < most_attempts && !(best && is_sharp(best->tracks[0]));
         ++attempt) {
        ensemble found = climb(fresh_start(attempt));
        if (found.tracks[0].evident) {
            found = at_fixed_delay(std::move(found));
        }
        if (found.tracks[0].evident && is_new(found) && (!best || merit(found) > merit(*best))) {
            best = std::move(found);
        }
    }
    return best;
}

//! One track, from a start in the whitened space.
ensemble tap_search::climb(const matrix& start)
{
    matrix weights = times_adjoint(start, d_basis).normalized();
    for (int octave = lowest_octave; octave <= highest_octave; ++octave) {
        d_ascent.climb(d_excerpt, weights, octave, evaluations_for_each_octave);
    }
    whitened_rows solved{ times(weights, d_basis), Eigen::VectorXcd::Zero(1) };
    if (uses_block_solver(d_settings)) {
        solved = solve_block(d_space.whitened(), solved.weights, false, d_settings);
    }
    return d_space.assemble(solved.on_inputs(d_space.whitening()));
}

//! A beam on the middle tap: the strongest that is left, and then others by chance.
matrix tap_search::fresh_start(int attempt) const
{
    const int antennas = d_settings.num_inputs;
    const matrix heard = times(d_space.whitening(), d_space.block().moments())
                             .middleCols(1 + delay_of(d_settings) * antennas, antennas)
                             .adjoint();
    const matrix left = times_adjoint(heard, d_basis);
    const matrix beam = attempt == 0
                            ? matrix(decompose(times_adjoint(left, left)).rows.bottomRows(1))
                            : random_matrix(1, antennas, 2, attempt);
    return times(beam, heard);
}

//! Moves the output's delay so that its strongest path falls on the middle tap.
ensemble tap_search::at_fixed_delay(ensemble found)
{
    observation& block = d_space.block();
    block.mix(found.rows, d_outputs);
    const int middle = delay_of(d_settings) * d_settings.num_inputs;
    int best_lag = 0;
    double best_energy = 0;
    for (int lag = -2 * d_settings.taps; lag <= 2 * d_settings.taps; ++lag) {
        double energy = 0;
        for (int k = 0; k < d_settings.num_inputs; ++k) {
            energy += std::norm(
                cross_product(block.block().samples.row(middle + k), d_outputs.row(0), lag));
        }
        if (energy > best_energy) {
            best_energy = energy;
            best_lag = lag;
        }
    }
    if (best_lag == 0) {
        return found;
    }
    d_delayed.resize(1, block.length());
    delay(d_outputs.row(0), block.length(), best_lag, d_delayed.mutable_row(0));
    matrix weights;
    d_space.whitened().correlate(d_delayed, weights);
    return d_space.assemble(times(weights.normalized(), d_space.whitening()));
}

bool tap_search::is_new(const ensemble& found)
{
    matrix rows(d_rows.rows() + 1, d_rows.cols());
    rows << found.rows, d_rows;
    d_space.block().mix(rows, d_outputs);
    const double colour = found.tracks[0].colour;
    for (int i = 1; i < d_outputs.rows(); ++i) {
        const kernels::signal a = d_outputs.row(0);
        const kernels::signal b = d_outputs.row(i);
        const double at_once = std::norm(cross_product(a, b, 0) / d_space.block().count());
        const lagged_ties ties =
            measure_lagged_ties(a, b, 3 * d_settings.taps, d_space.block().count() / colour);
        if (at_once + ties.total > tied_share) {
            return false;
        }
    }
    return true;
}

//! Keeps the directions that the output's delays do not explain (canonical correlations).
void tap_search::take_out(const matrix& row)
{
    // Against the noise of the output, which its band-limited delays would otherwise magnify.
    constexpr double ridge = 0.002;
    const std::size_t length = d_space.block().length();
    const int reach = d_settings.taps + delay_of(d_settings);
    const int lags = 2 * reach + 1;
    d_space.block().mix(row, d_outputs);
    d_delayed.resize(lags, length);
    for (int k = 0; k < lags; ++k) {
        delay(d_outputs.row(0), length, k - reach, d_delayed.mutable_row(k));
    }
    matrix own(lags, lags);
    kernels::autocorrelate(d_delayed, { 0, d_delayed.padded() }, own.data(), lags);
    own /= d_rest.count;
    own.diagonal().array() += ridge;
    matrix shared;
    d_rest.correlate(d_delayed, shared);
    const eigen_decomposition explained =
        decompose(times(shared.adjoint(), times(inverse(own), shared)));
    const auto left = (explained.values.array() < explained_share).count();
    d_basis = times(explained.rows.topRows(std::min(left, d_basis.rows() - 1)), d_basis);
}

} // namespace gr::bca
