// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/symbol_stream.h"

#include "estimation/significance.h"
#include "models/recognition.h"
#include "receiver/steady_symbols.h"
#include "tracking/window.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// In symbols. Phase, timing and gain from N symbols add about 4 / N to the noise: 0.05 dB.
constexpr double shortest_window = 384;
// A clock is a straight line for this long.
constexpr double longest_step = 2048;
// Fewer are not worth a window.
constexpr double shortest_step = 24;
// The phase is smoothed over this many to each side, and two windows are compared on as many.
constexpr Index overlap = 24;
// So many tell their noise to 0.3 dB.
constexpr Index fewest_rated = 200;
// In samples: what waits for its modulation to be recognised. No window of the tracker is longer.
constexpr double longest_backlog = 32768;
// In samples: from 24 symbols of 4 samples to 128 of 64.
constexpr Index shortest_search = 96;
constexpr Index search_window = 8192;
// It keeps the search below 1 % of the samples.
constexpr std::int64_t longest_search_wait = 1 << 20;

//! The multiple of the constellation's symmetry that is nearest to an angle.
double nearest_turn(const constellation& points, double angle)
{
    const double step = two_pi / points.symmetry();
    return step * std::round(angle / step);
}

//! Of the states that explain the same samples, the one whose symbols go on from `before`'s.
modem_state in_step_with(modem_state state, const modem_state& before, double time)
{
    if (state.staggered &&
        std::abs(std::remainder(state.clock.at(time) - before.clock.at(time), 1.0)) > 0.25) {
        state.clock.phase += 0.5;
        state.carrier.phase += M_PI_2;
    }
    const double step = state.staggered ? M_PI : two_pi / state.points->symmetry();
    state.carrier.phase +=
        step * std::round((before.carrier.at(time) - state.carrier.at(time)) / step);
    return state;
}

const modem_state& state_of(const demodulation& result)
{
    return static_cast<const linear_modulation&>(*result.cleaned.model).state();
}

//! The noise on symbols as they come out. The state's is that inside its loop, which lags behind
//! phase noise, and only starts this step of expectation-maximisation.
double noise_on(const waveform_view& symbols, const modem_state& state)
{
    waveform expected(symbols.size());
    kernels::decision_sums sums;
    kernels::decide(symbols.data(), symbols.size(), state.points->decision_points(),
                    static_cast<float>(state.variance), expected.data(), sums);
    return std::max((sums.error + sums.uncertainty) / std::max(sums.count, 1.0), 1e-9);
}

//! The samples that a window needs on each side of the symbols that it gives.
double margin_of(const modem_state& state)
{
    return static_cast<double>(overlap + (state.pulse ? state.pulse->span() : 0)) /
           state.clock.rate;
}

} // namespace

void symbol_stream::append(const waveform_view& z,
                           std::int64_t start,
                           const model_ptr& model,
                           bool locked)
{
    if (d_samples.empty() || start != end()) {
        replace_samples(start);
    }
    d_samples.insert(d_samples.end(), z.data(), z.data() + z.size());
    d_output_locked = locked;

    const auto* linear = dynamic_cast<const linear_modulation*>(model.get());
    if (linear == nullptr || linear->state().points == nullptr) {
        d_advice.reset();
        return;
    }
    d_advised = d_advice || d_state ? d_advised : start;
    d_advice = linear->state();
    // The tracker's channel takes up the phase of an upright signal; here the carrier has to.
    d_advice->upright = false;
}

void symbol_stream::replace_samples(std::int64_t start)
{
    d_replaced = !d_samples.empty();
    if (d_replaced) { // the state and the advice were those of another filter
        d_state.reset();
        d_advice.reset();
    }
    d_samples.clear();
    d_start = start;
    if (d_next < static_cast<double>(start) - 0.5) {
        d_next = static_cast<double>(start) - 0.5;
        d_tail.resize(0);
    }
}

std::vector<demodulated_block> symbol_stream::take(bool ends)
{
    if (!d_state && !d_advice && (ends || end() >= d_next_search)) {
        search();
    }
    std::vector<demodulated_block> blocks;
    const auto last = static_cast<double>(end());
    for (bool more = d_state || d_advice; more;) {
        const modem_state& state = d_state ? *d_state : *d_advice;
        const double period = 1 / state.clock.rate;
        const double margin = margin_of(state);
        double until = ends ? last : last - margin;
        if (until - d_next < (ends ? 0.5 : shortest_step * period)) {
            break;
        }
        // What came before the recognition had another filter, so it gets windows of its own.
        const auto advised = static_cast<double>(d_advised);
        const bool early = d_next + shortest_step * period < advised;
        more = early && advised < until;
        until = more ? advised : until;
        if (until - d_next > 1.5 * longest_step * period) {
            until = d_next + longest_step * period;
            more = true;
        }
        const auto to = std::min(static_cast<std::int64_t>(std::ceil(until + margin)), end());
        const double wanted =
            std::min(d_next - margin, std::max(static_cast<double>(to) - shortest_window * period,
                                               early ? 0 : advised));
        const auto from = std::max(d_start, static_cast<std::int64_t>(wanted));

        demodulation result = receive(from, to);
        if (!d_advice && !(result.cleaned.evidence > 0)) {
            d_state.reset(); // the samples wait, in case it is recognised again
            break;
        }
        const std::optional<modem_state> before = d_state;
        demodulated_block block = cut(result, from, until);
        if (before && !(result.cleaned.evidence > 0)) {
            d_state = before; // clock and carrier coast through a fade
        }
        if (!block.symbols.empty()) {
            blocks.push_back(std::move(block));
        }
    }
    if (ends) {
        d_samples.clear();
        d_tail.resize(0);
        d_tried.reset();
    } else {
        forget_before(d_state ? d_next - margin_of(*d_state) - shortest_window / d_state->clock.rate
                              : last - longest_backlog);
    }
    return blocks;
}

//! For symbols that the tracker has no use for. It waits twice as long after each failure.
void symbol_stream::search()
{
    const Index length = std::min(static_cast<Index>(d_samples.size()), search_window);
    if (length < shortest_search) {
        return;
    }
    const auto z = waveform::Map(d_samples.data() + d_samples.size() - length, length);
    d_state = find_steady_symbols(z, end() - length);
    d_search_wait =
        d_state ? 0 : std::clamp<std::int64_t>(2 * d_search_wait, length, longest_search_wait);
    d_next_search = end() + d_search_wait;
}

//! With the stream's own state, or with the tracker's where that is news and no worse.
demodulation symbol_stream::receive(std::int64_t from, std::int64_t to)
{
    const auto z = waveform::Map(d_samples.data() + (from - d_start), to - from);
    if (!d_state || (d_advice && d_next < static_cast<double>(d_advised))) {
        return linear_modulation(*d_advice).receive(z, from);
    }
    demodulation own = linear_modulation(*d_state).receive(z, from);
    if (!d_advice) {
        return own;
    }
    const bool refitted =
        !d_tried || d_tried->points != d_advice->points || d_tried->pulse != d_advice->pulse;
    if (!refitted && (own.cleaned.reliable || d_tried->clock.time == d_advice->clock.time)) {
        return own;
    }
    d_tried = d_advice;
    demodulation advised =
        linear_modulation(in_step_with(*d_advice, *d_state, d_next)).receive(z, from);
    // The tracker has chosen the modulation and the pulse on a longer window than this.
    const bool taken = refitted ? !is_better(own.cleaned, advised.cleaned)
                                : is_better(advised.cleaned, own.cleaned);
    return taken ? advised : own;
}

//! Takes a window's new symbols up to a time, and its state.
demodulated_block symbol_stream::cut(demodulation& result, std::int64_t from, double until)
{
    d_state = state_of(result);
    const double first_peak = static_cast<double>(from) + result.peaks.first;
    const auto index = [&](double time) {
        const double number = std::ceil((time - first_peak) * d_state->clock.rate);
        return std::clamp<Index>(static_cast<Index>(number), 0, result.symbols.size());
    };
    const Index begin = d_replaced ? resume_at(result.symbols, index(d_next)) : index(d_next);
    const Index count = index(until) - begin;
    demodulated_block block;
    if (count <= 0) {
        d_next = result.symbols.size() > 0 ? d_next : until;
        return block;
    }

    // The symbols that both windows hold show any slip between them.
    const Index shared = std::min(begin, d_tail.size());
    const complex along =
        inner(d_tail.tail(shared), result.symbols.segment(begin - shared, shared));
    const double turn = nearest_turn(*d_state->points, std::arg(along));
    result.symbols *= sample(std::polar(1.0, turn));
    d_state->carrier.phase -= d_state->staggered ? M_PI * std::trunc(turn / M_PI) : turn;

    const auto fresh = result.symbols.segment(begin, count);
    block.symbols.assign(fresh.begin(), fresh.end());
    block.modulation = result.cleaned.model->name();
    block.input_offset = first_peak + static_cast<double>(begin) * result.peaks.period;
    block.symbol_rate = d_state->clock.rate;
    block.carrier = std::remainder(d_state->carrier.rate / two_pi, 1.0);
    const auto so_far = result.symbols.head(begin + count);
    block.variance =
        noise_on(so_far.tail(std::min(std::max(count, fewest_rated), so_far.size())), *d_state);
    block.sinr_db = std::max(-10 * std::log10(block.variance), lowest_sinr_db);
    block.locked = result.cleaned.reliable ||
                   (d_output_locked && result.cleaned.evidence > chance_gain(4, costly_alarm));
    block.follows_on = d_tail.size() > 0;
    block.points = d_state->points;
    block.staggered = d_state->staggered;

    d_replaced = false;
    d_tail = so_far.tail(std::min(so_far.size(), overlap));
    d_next = block.input_offset + (static_cast<double>(count) - 0.5) * result.peaks.period;
    return block;
}

//! The symbol that follows the last ones given. Another filter may follow another path.
Index symbol_stream::resume_at(const waveform& symbols, Index expected) const
{
    // Unrelated symbols are that alike once in 10^7.
    double closest = 0.5;
    const auto reach = static_cast<Index>(longest_reach * d_state->clock.rate) + 1;
    Index best = expected;
    for (Index next = std::max(expected - reach, overlap);
         d_tail.size() == overlap && next <= std::min(expected + reach, symbols.size()); ++next) {
        const auto before = symbols.segment(next - overlap, overlap);
        // Symbols that repeat are no reason to move.
        const double likeness = std::norm(inner(d_tail, before)) /
                                (energy(d_tail) * energy(before)) * (next == expected ? 1.5 : 1);
        if (likeness > closest) {
            closest = likeness;
            best = next;
        }
    }
    return best;
}

void symbol_stream::forget_before(double time)
{
    const auto count = std::min(static_cast<std::int64_t>(time), end()) - d_start;
    if (count <= 0) {
        return;
    }
    d_samples.erase(d_samples.begin(), d_samples.begin() + count);
    d_start += count;
    if (d_next < static_cast<double>(d_start) - 0.5) {
        d_next = static_cast<double>(d_start) - 0.5;
        d_tail.resize(0);
    }
}

} // namespace gr::bca
