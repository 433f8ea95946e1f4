// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/follower.h"

#include "tracking/memory.h"
#include "tracking/quality.h"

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

// Signs that the air has changed. Output power, or the level of a spare direction: 3 dB.
constexpr double lost_power_ratio = 2;
// A step of -13 dB beyond chance.
constexpr double lost_step = 0.05;
// A disturbance 6 dB up; or 1.5 dB, for a look for impulses.
constexpr double lost_disturbance_ratio = 4;
constexpr double strained_disturbance_ratio = 1.4;
// Before its step, an output that reads below 10 dB and 4 dB worse than it did.
constexpr double mixture_disturbance = 0.1;
constexpr double mixture_ratio = 2.5;
// Deviations of a power measured in one block.
constexpr double chance_deviations = 4;

// From this many samples on, sure decisions leave nothing for the covariance to add.
constexpr double self_sufficient_count = 512;
// A constellation is turned upright by at most this many noise deviations a block, so that its
// phase never jumps. A carrier that turns faster stays on the output.
constexpr double unnoticed_turn = 0.7;
// Beyond this share, noise is more often ignorance.
constexpr double most_noise_in_gain = 0.5;

bool differs(double ratio, double independent_samples)
{
    return !(std::abs(std::log(ratio)) <
             std::log(lost_power_ratio) + chance_deviations / std::sqrt(independent_samples));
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
    if (source.model.decided() && source.reading.holds) {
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

follower::verdict follower::follow(ensemble& state, observation& block, task what, bool review)
{
    const bool moved = what != task::hold && moments_have_moved(state, block);
    if (what != task::hold) {
        // Between bursts, a row can carry on with another transmitter as if nothing had happened.
        if ((moved && d_settings.bursts) ||
            ((moved || review) && spare_level_changed(state, block))) {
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
            const auto sure = [&](const track& source) {
                return source.model.decided() && source.reading.holds &&
                       block.count() >= self_sufficient_count;
            };
            if (!std::all_of(state.tracks.begin(), state.tracks.end(), sure)) {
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
    finish(state, block, what == task::hold ? 0 : unnoticed_turn);
    return std::max(result, compare_readings(state));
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
    finish(state, block, HUGE_VAL);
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

bool follower::spare_level_changed(const ensemble& state, const observation& block)
{
    if (state.rank == block.inputs()) {
        return false;
    }
    centre(block.moments(), d_covariance);
    eigenvalues(d_covariance, d_levels);
    const double level = d_levels(block.inputs() - state.rank - 1);
    return differs(level / state.spare_level, block.count());
}

follower::verdict follower::watch(ensemble& state, const observation& block, task what, bool moved)
{
    verdict result = verdict::calm;
    for (int i = 0; i < state.size(); ++i) {
        const track& source = state.tracks[i];
        const double surprise = watch_steps(state, i, d_step.whitened(), d_step.variance(i), moved);
        d_before[i].error = source.error;
        // Further passes could still pull the row in, but perhaps to another transmitter.
        const bool strange =
            moved && source.locked && source.reading.holds &&
            source.reading.disturbance >
                std::max(mixture_disturbance, mixture_ratio * d_before[i].reading.disturbance);
        if (strange ||
            differs(source.reading.power / source.power, block.count() / source.colour) ||
            (what == task::refine && source.locked && surprise > lost_step)) {
            result = verdict::lost;
        }
    }
    return result;
}

//! Returns whether every row stands still.
bool follower::take_step(ensemble& state, observation& block, task what)
{
    multiply(d_step.whitened(), state.whitener.transform(), d_moves);
    bool still = true;
    bool self_sufficient = block.count() >= self_sufficient_count && state.blocks_followed > 0;
    for (int i = 0; i < state.size(); ++i) {
        track& source = state.tracks[i];
        source.cumulants = d_before[i].cumulants; // each pass takes in the same block
        source.cumulant_count = d_before[i].cumulant_count;
        remember_cumulants(source, block.count());
        const double prior_error = d_before[i].error;
        const double length = d_step.whitened().row(i).squaredNorm();
        const bool decided = source.model.decided() && source.reading.holds;
        self_sufficient = self_sufficient && decided;
        if (!source.evident) {
            source.error = 1;
            d_prior_rows.row(i) = state.own_rows.row(i) = state.rows.row(i);
        } else if (what == task::refine) {
            const double gain = prior_error / (prior_error + d_step.variance(i));
            state.own_rows.row(i) =
                d_prior_rows.row(i) +
                gain * (state.rows.row(i) + d_moves.row(i) - d_prior_rows.row(i));
            state.trend.row(i) *= 1 - gain;
            source.error = error_after(prior_error, d_step.variance(i));
            double& disturbance = source.reading.disturbance;
            still = still &&
                    gain * length < negligible_gain * std::min(disturbance, source.disturbance);
            if (decided) { // the step is least squares, and its effect is known
                disturbance = std::max(disturbance - gain * (2 - gain) * length, disturbance / 2);
            }
        } else if (what == task::assess) {
            source.error = length / state.rank; // chance included, so that it errs high
        }
    }

    if (self_sufficient) {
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

void follower::finish(ensemble& state, const observation& block, double largest_turn)
{
    const auto length = static_cast<double>(block.length());
    for (int i = 0; i < state.size(); ++i) {
        const grid_model* grid = state.tracks[i].model.grid();
        const double deviation = std::sqrt(state.tracks[i].disturbance);
        if (grid != nullptr && state.tracks[i].reading.holds &&
            std::abs(grid->frequency) * length < unnoticed_turn * deviation) {
            const double tilt =
                std::remainder(grid->phase + grid->frequency * (length - 1) / 2, grid->symmetry());
            const double limit = largest_turn * deviation;
            state.scale(i, std::polar(1.0, -std::clamp(tilt, -limit, limit)));
        }
    }
}

follower::verdict follower::compare_readings(const ensemble& state) const
{
    double worst = 0;
    for (int i = 0; i < state.size(); ++i) {
        if (state.tracks[i].copy && !d_before[i].copy) {
            return verdict::lost;
        }
        if (d_before[i].locked) {
            worst = std::max(worst,
                             state.tracks[i].reading.disturbance / d_before[i].reading.disturbance);
        }
    }
    if (worst > lost_disturbance_ratio || found_copies()) {
        return verdict::lost;
    }
    return worst > strained_disturbance_ratio ? verdict::strained : verdict::calm;
}

} // namespace gr::bca
