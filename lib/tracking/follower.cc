// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/follower.h"

#include "tracking/appraisal.h"
#include "tracking/memory.h"
#include "tracking/quality.h"
#include "tracking/upright.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Passes over one block. A steady channel takes one.
constexpr int most_following_passes = 4;
constexpr int most_settling_passes = 10;
// A row stands still when its step would remove less than this share of its disturbance.
constexpr double negligible_gain = 0.1;
// The error that a search leaves at worst: its result is kept only where the data say little.
constexpr double search_error = 0.05;

// From this many samples on, sure decisions leave nothing for the covariance to add.
constexpr double self_sufficient_count = 512;
// Beyond this share, noise is more often ignorance.
constexpr double most_noise_in_gain = 0.5;

//! Whether every row can do without what the covariance says.
bool self_sufficient(const ensemble& state, const observation& block)
{
    return block.count() >= self_sufficient_count && state.blocks_followed > 0 &&
           std::all_of(state.tracks.begin(), state.tracks.end(), is_sure);
}

//! Sure decisions cannot slide to another transmitter, and leave no room for echoes to matter.
bool is_clean(const track& source)
{
    constexpr double clean_disturbance = 0.01;
    return source.model.decided() && source.disturbance < clean_disturbance && source.echo == 0;
}

//! The factor that brings the wanted signal to unit power.
double unit_gain(const track& source)
{
    if (is_sure(source)) {
        return source.model.grid()->unit_spacing / source.model.grid()->spacing;
    }
    // Only measured noise counts: a tag that errs low must not change the gain.
    double noise = 0;
    if (source.noise < most_noise_in_gain) {
        noise = std::min(source.noise / (1 - source.noise), source.disturbance);
    } else if (source.locked) {
        noise = source.disturbance;
    }
    return source.power > 0 ? std::sqrt((1 + noise) / source.power) : 1;
}

} // namespace

verdict follower::follow(ensemble& state, observation& block, task what, bool review)
{
    const bool moved = what != task::hold && moments_have_moved(state, block);
    if (what != task::hold) {
        // Between bursts, a row can carry on with another transmitter as if nothing had happened.
        if ((moved && d_settings.bursts) ||
            ((moved || review) && d_spare_level.has_changed(state, block))) {
            return verdict::lost;
        }
        remember(state, block, moved);
        ++state.blocks_followed;
    }
    verdict result = moved ? verdict::strained : verdict::calm;
    if (state.size() == 0) {
        return result;
    }

    begin(state);
    for (int pass = 0; pass < most_following_passes; ++pass) {
        measure(state, block, review);
        if (pass == 0) {
            result = std::max(result, watch(state, block, what, moved));
            if (result == verdict::lost && what != task::hold) {
                return result;
            }
            if (!self_sufficient(state, block)) {
                state.noise.follow(state.whitener, block.moments());
            }
        }
        const bool still = take_step(state, block, what);
        const auto failed = [](const track& source) { return !source.reading.holds; };
        const bool misfit = std::any_of(state.tracks.begin(), state.tracks.end(), failed);
        if (what == task::hold || (still && !misfit)) {
            break;
        }
        review = review || misfit;
    }
    if (review && !std::all_of(state.tracks.begin(), state.tracks.end(), is_clean)) {
        inspect_outputs(state, block);
    }
    if (what != task::hold) {
        stand_upright(state, block.length(), false);
    }
    return found_copies() ? verdict::lost
                          : std::max(result, compare_tracks(state.tracks, d_before));
}

void follower::settle(ensemble& state, observation& block, task what)
{
    for (track& source : state.tracks) {
        source.error = search_error;
    }
    begin(state);
    for (int pass = 0; pass < most_settling_passes; ++pass) {
        state.suspect_until = 0; // rows that have not settled prove nothing
        measure(state, block, true);
        if (take_step(state, block, what) && pass > 0) {
            break;
        }
    }
    inspect_outputs(state, block);
    stand_upright(state, block.length(), true);
}

bool follower::found_copies() const { return d_step.closest_pair() > copy_correlation; }

void follower::begin(ensemble& state)
{
    d_before = state.tracks;
    d_prior_rows = state.own_rows;
}

void follower::measure(ensemble& state, observation& block, bool review)
{
    if (review) {
        for (int i = 0; i < state.size(); ++i) { // each pass takes in the same block
            state.tracks[i].kurtosis = d_before[i].kurtosis;
            state.tracks[i].corners = d_before[i].corners;
            state.tracks[i].kurtosis_count = d_before[i].kurtosis_count;
        }
        state.noise.measure_distortion(block, d_outputs);
    }
    block.mix(state.rows, d_outputs);
    if (review) {
        d_reviewer.review(state, d_outputs, { block.length(), block.count() });
    }
    d_step.measure(state, block, d_outputs, d_settings);
}

//! The costly checks, which are made once on outputs that stand still.
void follower::inspect_outputs(ensemble& state, const observation& block)
{
    d_reviewer.seek_echoes(state.tracks, d_outputs, d_settings.taps);
    d_reviewer.check_band_edges(state, d_outputs);
    rate(state, block.count());
}

verdict follower::watch(ensemble& state, const observation& block, task what, bool moved)
{
    verdict result = verdict::calm;
    for (int i = 0; i < state.size(); ++i) {
        const double surprise = watch_steps(state, i, d_step.whitened(), d_step.variance(i), moved);
        d_before[i].error = state.tracks[i].error;
        // A block solver's rows are not where the step would put them, and never will be.
        if (is_estranged(state.tracks[i], d_before[i], block.count(),
                         what == task::refine ? surprise : 0, moved)) {
            result = verdict::lost;
        }
    }
    return result;
}

//! Moves an own row as an iterated Kalman filter does: each pass starts again from the prior.
//! Returns whether it stands still.
bool follower::step_row(ensemble& state, int index, task what)
{
    track& source = state.tracks[index];
    const double length = d_step.whitened().row(index).squaredNorm();
    if (!source.evident) {
        source.error = 1;
        d_prior_rows.row(index) = state.own_rows.row(index) = state.rows.row(index);
        return true;
    }
    if (what != task::refine) {
        // With chance left in, so that it errs high.
        source.error = what == task::assess ? length / state.rank : source.error;
        return true;
    }
    const double prior_error = d_before[index].error;
    const double gain = prior_error / (prior_error + d_step.variance(index));
    const auto prior = d_prior_rows.row(index);
    state.own_rows.row(index) = prior + gain * (state.rows.row(index) + d_moves.row(index) - prior);
    state.trend.row(index) *= 1 - gain;
    source.error = error_after(prior_error, d_step.variance(index));

    double& disturbance = source.reading.disturbance;
    const bool still = gain * length < negligible_gain * std::min(disturbance, source.disturbance);
    if (is_sure(source)) { // the step is least squares, and its effect is known
        disturbance = std::max(disturbance - gain * (2 - gain) * length, disturbance / 2);
    }
    return still;
}

//! Returns whether every row stands still.
bool follower::take_step(ensemble& state, observation& block, task what)
{
    multiply(d_step.whitened(), state.whitener.transform(), d_moves);
    bool still = true;
    for (int i = 0; i < state.size(); ++i) {
        track& source = state.tracks[i];
        source.cumulants = d_before[i].cumulants; // each pass takes in the same block
        source.cumulant_count = d_before[i].cumulant_count;
        remember_cumulants(source, block.count());
        still = step_row(state, i, what) && still;
    }

    if (self_sufficient(state, block)) {
        state.rows = what == task::refine ? state.own_rows : state.rows;
        for (track& source : state.tracks) {
            source.power = source.reading.power;
        }
    } else if (what == task::refine) {
        d_fusion.fuse(state);
    } else {
        d_fusion.inspect(state);
    }
    d_reviewer.measure_floors(state, d_outputs);
    rate(state, block.count());
    for (int i = 0; i < state.size() && what != task::hold; ++i) {
        const double gain = unit_gain(state.tracks[i]);
        state.scale(i, gain);
        d_prior_rows.row(i) *= gain;
    }
    return still;
}

} // namespace gr::bca
