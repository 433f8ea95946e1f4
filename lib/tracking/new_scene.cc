// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/new_scene.h"

#include "estimation/change_point.h"
#include "estimation/work.h"
#include "tracking/acquirer.h"
#include "tracking/rating.h"

#include <cmath>

namespace gr::bca {
namespace {

//! Whether it has as many transmitters and close fits, and no worse a worst one, to within 1 dB.
bool fits_as_well(const estimate& longer, const estimate& shorter)
{
    constexpr double close_misfit = 0.05;
    const auto judge = [](const estimate& state) {
        double worst = 0;
        int close = 0;
        for (const transmitter& one : state.transmitters) {
            worst = std::max(worst, one.fit.reliable ? one.fit.misfit : 1);
            close += one.fit.reliable && (one.id != 0 || one.fit.misfit < close_misfit) ? 1 : 0;
        }
        return std::pair(worst, close);
    };
    const auto [worst, close] = judge(longer);
    const auto [worst_before, close_before] = judge(shorter);
    // Carriers that beat slowly pass for one in a short stretch.
    if (longer.size() > shorter.size() && close == longer.size() && worst < close_misfit) {
        return true;
    }
    // Poor fits to a few samples are not to be believed.
    const auto believed = std::count_if(
        shorter.transmitters.begin(), shorter.transmitters.end(),
        [](const transmitter& one) { return one.fit.reliable || one.noise_like.prefix_lag > 0; });
    return longer.size() >= believed && worst < 1.26 * worst_before && close >= close_before;
}

bool has_bounded_signal(const estimate& state)
{
    // A short stretch of speech fits a model no better than this.
    constexpr double chance_misfit = 0.6;
    return std::any_of(state.transmitters.begin(), state.transmitters.end(),
                       [](const transmitter& one) { return one.fit.misfit < chance_misfit; });
}

//! A newcomer may hide among the signals that have no model, or beside them.
bool hides_a_change(const adaptation& result)
{
    const estimate& state = result.state;
    if (state.count_modelled() == state.size() || state.has_varying_power()) {
        return false;
    }
    const Eigen::ArrayXf used = (result.residual.col(0) != sample()).cast<float>();
    return first_change(result.residual, used, default_correlation_length).earliest < used.size();
}

//! Carriers that beat slowly pass for one in a short stretch. Unlike a burst, it ends in no step.
bool ends_in_a_beat(const new_scene& scene, const window& ahead)
{
    const adaptation& found = scene.found;
    if (found.state.size() == 0 || found.count == 0 || !is_carrier(found.cleaned_outputs.col(0))) {
        return false;
    }
    const auto z = found.cleaned_outputs.col(0);
    const auto turn =
        sample(std::polar(1.0, std::arg(inner(z.tail(z.size() - 1), z.head(z.size() - 1)))));
    const waveforms y = ahead
                            .part(std::max(scene.part.end - shortest_scene, ahead.start),
                                  std::min(scene.part.next + shortest_scene, ahead.end()))
                            .centred(found.state.dc.terms[0]);
    const Index pairs = y.rows() - 1;
    // AM's message moves its carrier by less than half in one sample.
    return pairs > 0 &&
           4 * (y.bottomRows(pairs) - turn * y.topRows(pairs)).abs2().rowwise().sum().maxCoeff() <
               y.abs2().rowwise().sum().maxCoeff();
}

bool all_have_returned(const estimate& state)
{
    return state.size() > 0 &&
           std::all_of(state.transmitters.begin(), state.transmitters.end(),
                       [](const transmitter& one) { return one.id != 0 && one.fit.reliable; });
}

} // namespace

estimate
empty_scene(const estimate& before, const window& samples, const tracking_settings& settings)
{
    estimate empty = empty_estimate(samples, settings);
    // A carrier near the centre has a mean too, but one that leaves much of its power.
    constexpr double steady_share = 0.9;
    const column_vector known = before.dc.terms[0];
    const matrix step = (samples.mean() - known).adjoint();
    const waveform along = combine(step, samples.centred(known));
    if (settings.remove_dc &&
        std::pow(step.squaredNorm(), 2) * count_samples(along) < steady_share * energy(along)) {
        empty.dc.terms = { known };
        empty.dc_memory = before.dc_memory;
    }
    return empty;
}

bool holds_packets(const window& samples, const tracking_settings& settings)
{
    const estimate empty = empty_estimate(samples, settings);
    const window part = longest_segment(empty, samples);
    if (part.length() == samples.length()) {
        return false;
    }
    const adaptation found = acquire(empty, {}, part, settings);
    const bool has_interferer = found.state.count_modelled() < found.state.size();
    return found.state.size() > 0 && !found.state.has_varying_power() &&
           (has_interferer || !found.state.is_moving()) && is_resolved(found) &&
           has_good_output(rate(found, part.start, part.end()));
}

new_scene acquire_scene(const estimate& empty,
                        const std::vector<transmitter>& known,
                        const window& ahead,
                        segment part,
                        bool follows_a_change,
                        const tracking_settings& settings)
{
    instant start = ahead.start;
    const auto attempt = [&] {
        return acquire(
            empty, known,
            without_edges(ahead.part(start, part.end), follows_a_change, part.end < ahead.end()),
            settings);
    };
    part = part.end > ahead.end() ? segment::until(ahead.end()) : part;
    adaptation found = attempt();

    // Samples that are too few to tell who is in them go with those that follow.
    Index fewest = std::max(shortest_scene, 2 * empty.antennas());
    for (const transmitter& one : known) {
        if (one.fit.reliable && one.fit.model->has_symbols()) {
            fewest = std::max(fewest,
                              std::min(one.fit.model->shortest_window() / 2, ahead.length() / 8));
        }
    }
    while (part.end - ahead.start < fewest && part.next + fewest <= ahead.end() &&
           !all_have_returned(found.state) && !is_overworked()) {
        start = part.next;
        part = find_segment(empty, ahead.part(start, ahead.end()));
        found = attempt();
    }

    return { std::move(found), part, start };
}

bool may_go_on(const new_scene& scene, const std::vector<transmitter>& known, const window& ahead)
{
    const auto is_varying = [](const transmitter& one) { return one.noise_like.varying; };
    // Too short to be rated, as where two packets overlap.
    const bool is_brief_return =
        scene.part.end - scene.start < 2 * shortest_scene && all_have_returned(scene.found.state);
    return scene.part.end < ahead.end() && !is_brief_return &&
           (ends_in_a_beat(scene, ahead) || std::any_of(known.begin(), known.end(), is_varying) ||
            scene.found.state.has_varying_power() || !is_resolved(scene.found));
}

std::optional<new_scene> extend_scene(const new_scene& scene,
                                      const estimate& empty,
                                      const std::vector<transmitter>& known,
                                      const window& ahead,
                                      const tracking_settings& settings)
{
    std::optional<new_scene> best;
    for (instant end = scene.part.end;
         end < ahead.end() && !is_overworked() && (!best || may_go_on(*best, known, ahead));) {
        const Index length = 4 * (end - scene.start);
        end = scene.start + length * 3 / 2 < ahead.end() ? scene.start + length : ahead.end();
        adaptation longer = acquire(empty, known, ahead.part(scene.start, end), settings);
        const estimate& state = longer.state;
        const estimate& shorter = (best ? *best : scene).found.state;
        // Speech may need more than any one block to be resolved. In a short stretch, carriers that
        // beat pass for one.
        const bool is_speech = state.has_varying_power() && state.size() >= shorter.size() &&
                               (!has_bounded_signal(shorter) || state.has_steady_carriers());
        if (is_speech ||
            (is_resolved(longer) && fits_as_well(state, shorter) && !hides_a_change(longer))) {
            if (state.has_varying_power() && !state.has_steady_carriers() &&
                holds_packets(longer.samples, settings)) {
                break;
            }
            best = { std::move(longer), segment::until(end), scene.start };
        }
    }
    return best;
}

} // namespace gr::bca
