// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/segmenter.h"

#include "estimation/change_point.h"
#include "tracking/adapter.h"
#include "tracking/combiner.h"

#include <cmath>

namespace gr::bca {
namespace {

//! Where one output ceases to fit its model, or `limit` if it does not before that.
instant
find_break_of(const estimate& state, int k, const window& samples, instant fresh, instant limit)
{
    const model_fit& fit = state.transmitters[k].fit;
    const filter own = state.filter.row(k);
    const Index length = fit.model->shortest_window();
    Index margin = 0;
    const auto misfit_before = [&](instant end) {
        const window part = samples.part(std::max(end - length, samples.start), end);
        waveforms z = apply(own, part.antennas);
        weigh(z, part.kept(own.lags.reach()));
        const cleaned_signal cleaned = clean(*fit.model, z.col(0), part.start);
        margin = cleaned.margin;
        return cleaned.gain > 0 ? cleaned.misfit + std::pow(cleaned.gain - 1, 2) : 0;
    };
    // 6 dB worse, and worse than a still filter gets within a block at walking speed.
    const double lost = std::max(4 * fit.misfit, 0.04);
    instant good = fresh;
    instant bad = std::min(fresh + length / 2, samples.end());
    for (; good < limit && !(misfit_before(bad) > lost);
         bad = std::min(bad + length / 2, samples.end())) {
        good = bad;
    }
    if (good >= limit) {
        return limit;
    }
    // Two samples of something else are enough to show.
    constexpr Index telling = 2;
    const double first_sign = 2 * fit.misfit + telling / static_cast<double>(length);
    for (good = std::max(good - length / 2, fresh); bad - good > 1;) {
        const instant middle = (good + bad) / 2;
        (middle - samples.start < length / 4 || misfit_before(middle) > first_sign ? bad : good) =
            middle;
    }
    return std::clamp(good - margin - telling, fresh, limit);
}

//! Two carriers that beat slowly change the covariance, but neither's output.
bool is_beat(const estimate& state, const window& samples, instant change)
{
    const auto carriers = std::count_if(
        state.transmitters.begin(), state.transmitters.end(),
        [](const transmitter& one) { return one.fit.reliable && !one.fit.model->has_symbols(); });
    if (carriers < 2 || state.is_moving()) {
        return false;
    }
    const window around =
        samples.part(std::max(change - state.longest_model_window(), samples.start),
                     std::min(change + state.longest_model_window(), samples.end()));
    return !find_break(state, around, around.start) && state.size() == state.antennas();
}

} // namespace

window without_edges(const window& samples, bool first, bool last)
{
    const Index edge = std::min(shortest_scene * 2 / 3, samples.length() / 6);
    return samples.part(samples.start + (first ? edge : 0), samples.end() - (last ? edge : 0));
}

segment find_segment(const estimate& state, const window& samples)
{
    const double slowest = std::max(default_correlation_length,
                                    static_cast<double>(state.longest_model_window()) / 64);
    const change_point change =
        first_change(samples.centred(state.dc.terms[0]), samples.kept(), slowest);
    if (change.earliest == samples.length() ||
        is_beat(state, samples, samples.start + change.latest)) {
        return segment::until(samples.end());
    }
    // A filter that spans the change has to null the transmitters of both sides.
    const lag_range reach = state.filter.lags;
    const Index edge = change.rises ? change.earliest + reach.first : change.latest + reach.last;
    return { samples.start + change.earliest, samples.start + change.latest,
             samples.start + std::clamp<Index>(edge, 1, samples.length()) };
}

window longest_segment(const estimate& state, const window& samples)
{
    window longest = samples.part(samples.start, samples.start);
    for (instant start = samples.start; samples.end() - start > longest.length();) {
        const segment part = find_segment(state, samples.part(start, samples.end()));
        if (part.end - start > longest.length()) {
            longest = samples.part(start, part.end);
        }
        start = std::max(part.next, start + shortest_scene);
    }
    return longest;
}

std::optional<segment> find_break(const estimate& state, const window& samples, instant fresh)
{
    instant change = samples.end();
    for (int k = 0; k < state.size(); ++k) {
        if (state.transmitters[k].fit.reliable) {
            change = find_break_of(state, k, samples, fresh, change);
        }
    }
    if (change == samples.end()) {
        return std::nullopt;
    }
    // A slight change shows only once some samples of the next scene are in.
    return segment{ change - shortest_scene / 2, change + 4, change };
}

} // namespace gr::bca
