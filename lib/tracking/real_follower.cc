// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/real_follower.h"

#include "tracking/memory.h"
#include "tracking/quality.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Blocks between searches while nothing changes. A search costs up to ten blocks of following.
constexpr int longest_search_wait = 64;
// Blocks over which power and mean are averaged: long against a syllable, or a row of a picture.
constexpr double level_memory = 32;
// An output continues an earlier one when it takes this share of what that source would send in.
constexpr double same_share = 0.8;
// A bounded source is steady, so that 3 dB of power or 13 dB below it in DC is the receiver's.
constexpr double jump_power_ratio = 2;
constexpr double jump_mean_square = 0.05;
// The centre of a box errs by about this share of the disturbance.
constexpr double centre_error_share = 0.05;
// A centre further than this many deviations from the mean belongs to a lopsided source.
constexpr double lopsided_deviations = 4;
// From this many independent samples on, a source that looks Gaussian very nearly is.
constexpr double telling_samples = 500;
// White noise that long stays below this correlation between neighbours.
constexpr double white_smoothness = 0.15;

//! An output of zero mean and unit power in this block, as it should come out.
struct level {
    double gain = 1;
    double mean = 0; //!< before the gain
    double samples;  //!< that both rest on
};

//! `response` is the output's to the earlier track's channel; `mean` is that track's in this block.
level continue_level(const track& earlier, double response, double mean, bool bounded, double count)
{
    const double power = 1 / (response * response);
    if (bounded && (std::abs(std::log(power)) > std::log(jump_power_ratio) ||
                    mean * mean > jump_mean_square * power)) {
        return { 1, 0, count };
    }
    const double samples = count + std::min(1 / earlier.error, level_memory * count);
    const double share = count / samples;
    return { std::sqrt(power / (1 + share * (power - 1))), (1 - share) * mean * response, samples };
}

//! Scales and shifts each output so that it continues the track that carried its source before.
void continue_tracks(ensemble& state,
                     const real_solution& solution,
                     const ensemble& before,
                     bool remove_dc)
{
    const Eigen::Index inputs = state.rows.cols() - 1;
    Eigen::MatrixXd responses = Eigen::MatrixXd::Zero(state.size(), before.size());
    if (before.size() > 0) {
        responses =
            times_adjoint(state.rows.rightCols(inputs), channel_rows(before.rows, before.moments))
                .real();
    }
    for (int i = 0; i < state.size(); ++i) {
        const real_output& output = solution.outputs[i];
        track& source = state.tracks[i];
        level now{ 1, 0, state.remembered };
        for (int j = 0; j < before.size(); ++j) {
            if (std::pow(responses(i, j), 2) > same_share * responses.col(j).squaredNorm()) {
                const double mean = before.rows.row(j).dot(state.moments.col(0)).real();
                now = continue_level(before.tracks[j], responses(i, j), mean, output.bounded,
                                     state.remembered);
                source.locked |= before.tracks[j].locked &&
                                 (output.unmixed || within_lock(output.disturbance, true));
            }
        }
        // The mean of n samples leaves an offset of power 1 / n. A box's centre can do better.
        double offset_error = 1 / now.samples;
        if (remove_dc && output.bounded && centre_error_share * output.disturbance < offset_error &&
            std::abs(output.faces.centre + now.mean) <
                lopsided_deviations * std::sqrt(offset_error)) {
            now.mean = -output.faces.centre;
            offset_error = centre_error_share * output.disturbance;
        }
        source.error = 1 / now.samples;
        source.disturbance = output.disturbance + offset_error;
        state.rows(i, 0) += remove_dc ? now.mean : 0;
        state.rows.row(i) *= now.gain;
        source.power = now.gain * now.gain;
    }
}

//! The earlier rows in this block's whitened space, and rows for the directions that they leave.
Eigen::MatrixXd warm_rows(const ensemble& before, const observation& block, const matrix& whitening)
{
    const int rank = static_cast<int>(whitening.rows());
    const matrix known =
        times_adjoint(times(before.rows, block.moments()), whitening).rowwise().normalized();
    matrix rows = random_matrix(rank, rank, 1, 0);
    rows.topRows(before.size()) = known;
    orthonormalise_rows(rows);
    rows.topRows(before.size()) = known;
    return rows.real();
}

//! The minor components of correlated sources can be as weak, as alike and as nearly Gaussian as
//! noise. So a few such directions are searched, if there are ports for them.
int rank_to_search(const array_survey& survey, int inputs, int ports)
{
    constexpr int surely_noise = 4;
    const int live = inputs - survey.dead;
    return live - survey.rank < surely_noise ? std::max(survey.rank, std::min(ports, live))
                                             : survey.rank;
}

//! Whitens at most `rank` directions, and returns their rows. The covariance's rounding can invent
//! a weak one, which would pass for a perfectly clean source: it does not come out at unit power.
matrix whiten(observation& block, const array_survey& survey, int rank, sample_block& whitened)
{
    constexpr double least_power = 0.7;
    for (; rank > 0; --rank) {
        matrix rows = survey.whitening_rows(rank, block.moments());
        block.mix(rows, whitened);
        if (whitened.to_matrix().cwiseAbs2().rowwise().mean().minCoeff() > least_power) {
            return rows;
        }
    }
    return {};
}

bool is_white(const real_output& output)
{
    return output.independent_samples >= telling_samples &&
           std::abs(output.smoothness) < white_smoothness;
}

//! A Gaussian output may be a source. It is noise beyond the `expected` number, or when it is white
//! and the inputs' weakest direction, 20 dB below their strongest.
void drop_noise(std::vector<real_output>& outputs, const array_survey& survey, int expected)
{
    constexpr double weakest_share = 0.9;
    constexpr double far_below = 0.01;
    const auto size = static_cast<Eigen::Index>(outputs.size());
    matrix rows(size, size);
    for (Eigen::Index i = 0; i < size; ++i) {
        rows.row(i) = outputs[i].direction;
    }
    const Eigen::RowVectorXd in_weakest =
        inverse(rows).colwise().normalized().row(size - 1).cwiseAbs2();
    const auto levels = survey.covariance.values.tail(size);
    const bool has_floor = levels(0) < far_below * levels(size - 1);

    auto room = expected - std::count_if(outputs.begin(), outputs.end(),
                                         [](const real_output& each) { return each.evident; });
    std::vector<real_output> kept;
    for (Eigen::Index i = 0; i < size; ++i) {
        const bool floor = has_floor && in_weakest(i) > weakest_share && is_white(outputs[i]);
        if (outputs[i].evident || (!floor && room-- > 0)) {
            kept.push_back(outputs[i]);
        }
    }
    outputs = std::move(kept);
}

} // namespace

real_follower::real_follower(const separator_settings& settings)
    : d_settings(settings), d_search(longest_search_wait)
{
}

ensemble real_follower::next(const ensemble& before, observation& block)
{
    const array_survey survey = survey_array(block, d_settings.num_outputs);
    const matrix whitening = whiten(
        block, survey, rank_to_search(survey, block.inputs(), d_settings.num_outputs), d_whitened);
    const Eigen::Index rank = whitening.rows();
    real_solution solution;
    if (rank > 0) {
        solution = solve(before, block, whitening);
    }
    d_locked_count = solution.locked_count();
    d_evident_count = solution.evident_count();
    if (rank > 0) {
        drop_noise(solution.outputs, survey, std::min(survey.rank, d_settings.num_outputs));
    }

    ensemble state;
    state.moments = block.moments();
    state.remembered = block.count();
    state.whitener.set(state.moments);
    state.objective_value = solution.objective_value;
    state.tracks.resize(solution.outputs.size());
    state.rows.resize(state.size(), block.inputs() + 1);
    for (int i = 0; i < state.size(); ++i) {
        const real_output& output = solution.outputs[i];
        state.rows.row(i) = times(output.direction.transpose().cast<complex>(), whitening);
        state.tracks[i].alpha[0] = output.alpha;
        state.tracks[i].evident = output.evident;
        state.tracks[i].locked = output.locked();
    }
    if (state.size() > 0) {
        continue_tracks(state, solution, before, d_settings.remove_dc);
    }
    state.own_rows = state.rows;
    state.trend.setZero(state.rows.rows(), state.rows.cols());
    return state;
}

real_solution
real_follower::solve(const ensemble& before, const observation& block, const matrix& whitening)
{
    const real_solver solver(d_whitened, d_settings);
    const bool fits = before.size() > 0 && before.size() <= whitening.rows();
    const Eigen::MatrixXd rows = fits ? warm_rows(before, block, whitening) : Eigen::MatrixXd();
    if (!fits || !rows.allFinite()) {
        d_search.restart();
        return solver.search();
    }
    real_solution followed = solver.follow(rows);
    if (followed.locked_count() < d_locked_count || followed.evident_count() != d_evident_count) {
        d_search.restart();
    }
    // Only faces rule out an even mixture of like sources, where following would stay for ever.
    const bool sure =
        followed.evident_count() > 0 &&
        std::all_of(followed.outputs.begin(), followed.outputs.end(),
                    [](const real_output& output) { return output.bounded || !output.evident; }) &&
        followed.locked_count() >= d_locked_count;
    if (sure || !d_search.tick()) {
        return followed;
    }
    real_solution found = solver.search();
    return found.locked_count() >= followed.locked_count() ? found : followed;
}

void real_follower::hold(ensemble& state, const observation& block)
{
    if (moments_have_moved(state, block)) {
        for (track& source : state.tracks) {
            source.disturbance = unknown_disturbance;
            source.locked = false;
        }
    }
}

} // namespace gr::bca
