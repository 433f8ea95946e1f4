// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/schedule.h"

#include "tracking/noise_like.h"

#include <cmath>

namespace gr::bca {
namespace {

constexpr Index shortest_moving_window = 192;
// Of decisions on a prediction: one that reaches half as far again errs about this much more.
constexpr double ample_margin = 4;
constexpr Index nearly_full_window = full_window * 7 / 8;
// Echoes may have grown, too slowly to be a change: by 2 dB on one output, or less on several.
constexpr double telling_rise = 0.5;
// The longest waits while nothing changes.
constexpr instant longest_steady_state = 1 << 21;
constexpr instant longest_wait = 1 << 24;

double summed_misfit(const estimate& state)
{
    double sum = 0;
    for (const transmitter& one : state.transmitters) {
        sum += one.fit.reliable ? std::log(one.fit.misfit) : 0;
    }
    return sum;
}

//! Whether a reclassification has little left to find: the fits are close, and rest on enough
//! samples to show echoes.
bool is_understood(const estimate& state)
{
    for (int k = 0; k < state.size(); ++k) {
        const transmitter& one = state.transmitters[k];
        const bool is_clear =
            one.is_modelled() ? one.fit.reliable
                              : (one.noise_like.varying ||
                                 (one.noise_like.unwanted > 0 && one.noise_like.unwanted < 0.1)) &&
                                    leak_among_noise_like(state, k) < 1e-3;
        if (!is_clear || one.memory < 1.5 * still_window) {
            return false;
        }
    }
    return state.size() > 0 && !state.is_moving() && !state.has_steady_carriers();
}

} // namespace

instant schedule::window_start(const estimate& state, instant fresh, instant end) const
{
    // Crosstalk has no memory.
    const Index still = std::max({ end - fresh + longest_reach, 2 * state.longest_model_window(),
                                   state.crosstalk.exists() ? full_window : 0 });
    return std::max(d_scene_start,
                    end - (state.is_moving() ? d_moving_window
                                             : std::clamp(still, still_window, longest_window)));
}

bool schedule::fits_as_classified(const estimate& state) const
{
    return d_classified >= d_acquired + nearly_full_window && is_understood(state) &&
           summed_misfit(state) < d_classified_misfit + telling_rise;
}

Index schedule::hop(Index left) const
{
    const Index longest = d_moving_window / (d_predicts_well ? 2 : 3) + longest_reach / 4;
    const Index hops = (left + longest - 1) / longest;
    return (left + hops - 1) / hops;
}

void schedule::note_acquisition(const adaptation& result, Index block_length)
{
    const window& samples = result.samples;
    d_scene_start = d_acquired = d_still_since = samples.start;
    d_moving_window = samples.length();
    d_classified_misfit = 0;
    d_next_reclassification =
        samples.end() +
        std::max(samples.length() / 2, std::min(shortest_moving_window, block_length));
    if (is_understood(result.state)) {
        d_next_reclassification =
            std::max(d_next_reclassification, d_acquired + nearly_full_window);
    }
}

void schedule::note_resumption(const adaptation& result)
{
    d_scene_start = result.samples.start;
    d_moving_window = result.samples.length();
    d_memory = 0;
    d_classified_misfit = summed_misfit(result.state);
}

void schedule::note_reclassification(const adaptation& result)
{
    // Often while the window still grows. After that, seldom where there is nothing left to find.
    const bool understood = is_understood(result.state);
    d_classified = result.samples.end();
    const instant age = d_classified - d_acquired;
    const instant young = understood ? nearly_full_window - age : age / 3;
    const instant backoff_if_understood = result.state.count_unreliable() > 0 ? 15 : 63;
    const instant backoff = understood ? backoff_if_understood : 3;
    const instant wait = age < nearly_full_window ? young : backoff * age;
    d_next_reclassification =
        result.samples.end() + std::min(wait, longest_wait / (understood ? 1 : 4));
    d_moving_window = result.samples.length();
    d_classified_misfit = summed_misfit(result.state);
}

void schedule::note_adaptation(const adaptation& result, bool same_transmitters)
{
    const estimate& state = result.state;
    const auto fresh = static_cast<double>(
        same_transmitters ? std::min(result.samples.end() - d_adapted, result.samples.length())
                          : 0);
    const bool memory_was_cut = state.noise_memory < std::min(d_memory + fresh / 2, longest_memory);
    d_adapted = result.samples.end();
    d_still_since = state.is_moving() || memory_was_cut ? d_adapted : d_still_since;
    d_memory = state.noise_memory;

    d_predicts_well = result.decision_margin > (d_predicts_well ? 1.5 : ample_margin);
    if (state.is_moving()) {
        // A cubic term means that the window is too long for the motion, and a line too short.
        const Index length = result.span();
        const Index wanted = state.degree() == highest_degree ? length * 7 / 8
                             : state.degree() == 1            ? length * 5 / 4
                                                              : std::max(length, d_moving_window);
        // Beyond 1000 symbols a longer one would only cost time.
        const Index longest =
            std::clamp(16 * state.longest_model_window(), full_window / 2, full_window);
        // Speech shows its crosstalk only in its pauses, and a slope takes several.
        const bool needs_pauses = state.crosstalk.exists() && state.dc.degree() == 0 &&
                                  state.has_varying_power() && !state.has_carriers();
        d_moving_window = needs_pauses ? full_window / 2
                                       : std::min(std::max({ wanted, shortest_moving_window,
                                                             state.longest_model_window() }),
                                                  longest);
    }
    // Fading alone changes the fits, but a drifting delay soon needs other taps.
    const double rise = summed_misfit(state) - d_classified_misfit;
    if (!state.is_moving() && rise > telling_rise) {
        d_next_reclassification = std::min(d_next_reclassification, d_adapted + full_window);
    } else if (state.reach() > 0 && rise > 2 * telling_rise) {
        d_next_reclassification =
            std::min(d_next_reclassification, std::max(d_adapted, d_classified + full_window / 2));
    }
    if (state.is_moving()) {
        d_classified_misfit += std::min(rise, 0.0) / 4;
    }
}

bool schedule::restart_is_due(const std::vector<rating>& ratings, instant time)
{
    d_poor_since = has_good_output(ratings) ? time : std::max(d_poor_since, d_scene_start);
    if (time == d_poor_since ||
        (time < d_next_restart && d_next_restart - time < time - d_poor_since)) {
        return false;
    }
    d_next_restart = time + (time - d_poor_since) / 8;
    return true;
}

bool schedule::plan_steady_state(const estimate& state, const std::vector<rating>& ratings)
{
    // More samples would gain no output 0.1 dB.
    constexpr double tolerable_share = 0.02;
    // Assumed where nothing shows the real one.
    constexpr double fair_inverse_sinr = 0.01;
    bool settled = !state.is_moving() && !state.has_steady_carriers() &&
                   d_adapted - d_acquired >= full_window / 2;
    for (int k = 0; k < state.size(); ++k) {
        const transmitter& one = state.transmitters[k];
        // More samples will not part a mixture that this many have not.
        if (!ratings[k].single && !one.noise_like.varying &&
            d_adapted - d_acquired > 2 * full_window) {
            continue;
        }
        if (one.noise_like.varying) {
            settled = settled &&
                      leak_among_noise_like(state, k) < tolerable_share * ratings[k].unwanted &&
                      4 * one.noise_like.leak < ratings[k].unwanted &&
                      ratings[k].unwanted < 0.1 * one.autocorrelation(0).real();
            continue;
        }
        const double leaks = one.fit.misfit * one.fit.correlation_length * state.size() *
                             one.channel.lags.size() / one.memory;
        settled = settled &&
                  leaks < tolerable_share * (one.fit.reliable ? one.fit.inverse_sinr
                                                              : std::min(ratings[k].inverse_sinr,
                                                                         fair_inverse_sinr));
    }
    // A channel that has stood still for some time will not move far in three times as much.
    d_next_adaptation = std::min(
        d_next_reclassification,
        d_adapted + std::min(3 * (d_adapted - d_still_since),
                             state.has_varying_power() ? longest_window : longest_steady_state));
    return settled;
}

} // namespace gr::bca
