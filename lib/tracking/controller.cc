// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/controller.h"

#include "estimation/change_point.h"
#include "kernels/streams.h"
#include "models/bounded.h"
#include "tracking/acquirer.h"
#include "tracking/combiner.h"
#include "tracking/plain_iteration.h"
#include "tracking/range_step.h"
#include "tracking/trace.h"

namespace gr::bca {
namespace {

// Windows, in samples.
constexpr Index review_window = 8192;   // dense QAM through echoes shows in this
constexpr Index longest_window = 32768; // beyond it no estimate gains 0.05 dB
constexpr Index still_window = 1024;    // shorter blocks borrow from the past
constexpr Index shortest_moving_window = 192;
constexpr Index step_window = 128;
constexpr Index shortest_scene = 24;
// The longest waits while nothing changes.
constexpr instant longest_coast = 1 << 18;
constexpr instant longest_review_wait = 1 << 22;

tracking_settings derive(const separator_settings& user, bool symbols_wanted)
{
    const int affordable = std::min(longest_reach, (max_coefficients / user.num_inputs - 1) / 2);
    const lag_range limits =
        user.taps == 0 ? lag_range{ -std::min(affordable, user.block_length / 4), affordable }
                       : lag_range{ -std::min(longest_reach, user.taps / 2),
                                    std::min(longest_reach, (user.taps - 1) / 2) };
    return { user.num_outputs, user.objective, user.alpha, user.remove_dc, limits, symbols_wanted };
}

Index longest_model_window(const estimate& state)
{
    Index longest = 0;
    for (const transmitter& one : state.transmitters) {
        longest = std::max(longest, one.is_modelled() ? one.fit.model->shortest_window() : 0);
    }
    return longest;
}

//! Whether it has as many close fits, and no worse a worst one, to within 1 dB.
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
    return worst < 1.26 * worst_before && close >= close_before;
}

} // namespace

controller::controller(const separator_settings& settings, bool symbols_wanted)
    : d_user(settings), d_settings(derive(settings, symbols_wanted)),
      d_history(settings.num_inputs), d_ports(settings.num_outputs), d_report(settings.num_outputs),
      d_position(-(settings.taps / 2))
{
}

void controller::reset()
{
    if (d_frozen) {
        shorten_memory();
    } else {
        *this = controller(d_user, d_settings.symbols_wanted);
    }
}

void controller::shorten_memory()
{
    d_scene_start = d_position;
    d_detector.reset();
    if (d_estimate) {
        for (transmitter& one : d_estimate->transmitters) {
            one.memory = std::min<double>(one.memory, still_window);
        }
    }
}

void controller::set_frozen(bool frozen)
{
    d_frozen = frozen;
    d_detector.reset();
}

void controller::change_settings(const separator_settings& settings)
{
    if (settings.refine != d_user.refine) {
        d_detector.reset();
        d_next_review = d_position;
    }
    d_user = settings;
    d_settings = derive(settings, d_settings.symbols_wanted);
}

const block_report&
controller::process(const sample* const* inputs, sample* const* outputs, std::size_t available)
{
    const Index offered = std::min<Index>(static_cast<Index>(available), d_user.block_length);
    const instant arrival = d_position + d_user.taps / 2;
    const instant end = arrival + offered;
    const bool far_from_review = d_detector && end + review_window < d_next_review;
    const Index context = far_from_review
                              ? std::max<Index>(d_detector->context() + step_window - offered, 0)
                              : review_window;
    d_history.append(inputs, arrival, offered, d_position - context - 2 * Index{ longest_reach });
    d_conditioner.take(d_history, arrival);
    d_outputs = outputs;
    d_stream_ends = offered < d_user.block_length;
    if (offered > 0 && !(d_detector && end <= d_next_adaptation && coast(end))) {
        d_detector.reset();
        const instant certain = d_conditioner.screen(d_history);
        if (d_settings.symbols_wanted) { // or the filter would spread an impulse over many symbols
            weigh(d_history.samples(d_position, end), d_history.flags(d_position, end));
        }
        const bool waits = !d_stream_ends && certain > arrival + offered / 2;
        d_frozen ? hold(end) : d_user.refine ? follow(waits ? certain : end) : iterate(end);
    }
    return finish_report();
}

//! A filter that looks ahead leaves its last samples for the next block, if there is one.
instant controller::usable_end(instant end) const
{
    const bool looks_ahead = d_user.taps == 0 && !d_stream_ends;
    const int lead = d_estimate->is_moving()
                         ? -filter_lags(*d_estimate, d_settings.filter_limits).first
                         : -d_estimate->filter.lags.first;
    return std::min(end, d_history.end() - (looks_ahead ? lead : d_user.taps / 2));
}

//! Applies the filter as it is, but for the range's step. Fails if anything seems to have changed.
bool controller::coast(instant end)
{
    const instant known = d_history.end() + d_estimate->filter.lags.first;
    end = usable_end(end);
    if (!d_detector->models_hold(*d_estimate, d_history, known, end - d_position)) {
        return false;
    }
    step(known);
    emit(d_position, end);
    signal_set z(d_portless);
    z = z.part(0, end - d_position);
    for (int port = 0; port < d_ports.size(); ++port) {
        if (const auto index = d_ports.transmitter_on(port)) {
            z.rows[*index] = d_outputs[port];
        }
    }
    if (!d_detector->levels_hold(z, d_history.view(d_position, end))) {
        return false;
    }
    d_report.add(d_ports, d_ratings, end - d_position);
    return true;
}

auto controller::find_segment(instant begin, instant end) const -> segment
{
    // Unless a model knows better, what two signals at five samples a symbol give.
    double slowest = 12;
    lag_range reach;
    if (d_estimate) {
        slowest = std::max(slowest, static_cast<double>(longest_model_window(*d_estimate)) / 64);
        reach = d_estimate->filter.lags;
    }
    const window samples = d_history.view(begin, end);
    const waveforms centred = samples.centred(
        d_estimate ? d_estimate->dc.terms[0] : empty_estimate(samples, d_settings).dc.terms[0]);
    const change_point change = first_change(centred, samples.kept(), slowest);
    const instant earliest = begin + change.earliest;
    const instant latest = begin + change.latest;
    if (earliest == end) {
        return { end, end, end };
    }
    // A filter that spans the change has to null the transmitters of both sides.
    const instant edge = change.rises ? earliest + reach.first : latest + reach.last;
    return { earliest, latest, std::clamp(edge, d_position + 1, end) };
}

std::optional<adaptation> controller::try_adapting(instant fresh, instant end) const
{
    if (!d_estimate) {
        return std::nullopt;
    }
    const Index wanted = d_estimate->is_moving()
                             ? d_window
                             : std::clamp(std::max(end - fresh + longest_reach,
                                                   2 * longest_model_window(*d_estimate)),
                                          still_window, longest_window);
    const window samples =
        d_history.view(std::max({ end - wanted, d_scene_start, d_history.begin() }), end);
    const auto unseen =
        static_cast<double>(std::clamp<Index>(end - d_adapted, 0, samples.length()));
    adaptation result = adapt(*d_estimate, samples, { unseen }, d_settings);
    TRACE_STATE(" adapted", result.state);
    // A polynomial can bend a long way toward a change that is no motion.
    const bool jumps = result.state.is_moving() && !d_estimate->is_moving() &&
                       find_break(*d_estimate, samples, std::max(fresh, samples.start)) < end;
    if (result.count > 0 && (jumps || !continues(*d_estimate, result, fresh))) {
        return std::nullopt;
    }
    return result;
}

bool controller::correct_radio(const std::optional<iq_correction>& correction, estimate& state)
{
    if (correction) {
        d_conditioner.amend(d_history, *correction);
        state.dc.terms[0] = (*correction)(state.dc.terms[0]);
    }
    return correction.has_value();
}

//! Nothing but the DC as it was, unless all that is on offer has another.
estimate controller::empty_scene() const
{
    const window samples =
        d_history.view(d_position, std::min(d_history.end(), d_position + longest_window));
    estimate empty = empty_estimate(samples, d_settings);
    if (d_estimate && d_user.remove_dc) {
        // A carrier near the centre has a mean too, but one that leaves much of its power.
        constexpr double steady_share = 0.9;
        const column_vector known = d_estimate->dc.terms[0];
        const matrix step = (samples.mean() - known).adjoint();
        const waveform along = combine(step, samples.centred(known));
        if (std::pow(step.squaredNorm(), 2) * count_samples(along) < steady_share * energy(along)) {
            empty.dc.terms = { known };
            empty.dc_memory = d_estimate->dc_memory;
        }
    }
    return empty;
}

//! Starts a new scene at the block's first sample, and may move the block's end to suit it.
adaptation controller::reacquire(segment& part)
{
    d_scene_start = std::min(std::max(d_position, d_past_change), part.end - 1);
    std::vector<transmitter> known;
    if (d_estimate) {
        known = d_estimate->transmitters;
        for (transmitter& one : known) {
            one.channel = one.channel.held_at(static_cast<double>(d_position));
            one.memory = d_estimate->is_moving() ? 0 : one.memory;
        }
    }
    known.insert(known.end(), d_paused.rbegin(), d_paused.rend());
    estimate empty = empty_scene();
    if (known.empty()) {
        const window all =
            d_history.view(d_position, std::min(d_history.end(), d_position + review_window));
        correct_radio(find_swapped_rails(all.centred(all.mean())), empty);
        correct_radio(find_imbalance(all.centred(all.mean())), empty);
    }
    const auto attempt = [&] {
        const instant last = d_scene_start + longest_window;
        part = part.end > last ? segment{ last, last, last } : part;
        // A scene too short to show may hide at either edge.
        const Index edge = std::min(shortest_scene * 2 / 3, (part.end - d_scene_start) / 6);
        const instant from = d_scene_start + (d_estimate ? edge : 0);
        const instant to = part.end - (part.end < d_history.end() ? edge : 0);
        TRACE(" acquire %ld..%ld", d_scene_start, part.end);
        return acquire(empty, known, d_history.view(from, to), d_settings);
    };
    adaptation result = attempt();
    // Samples that are too few to tell who is in them go with those that follow.
    const Index fewest = std::max<Index>(shortest_scene, 2 * Index{ d_user.num_inputs });
    const auto has_returned = [](const transmitter& one) {
        return one.id != 0 && one.fit.reliable;
    };
    while (
        part.end - d_scene_start < fewest && part.next + fewest <= d_history.end() &&
        (result.state.size() == 0 || !std::all_of(result.state.transmitters.begin(),
                                                  result.state.transmitters.end(), has_returned))) {
        d_scene_start = part.next;
        part = find_segment(part.next, d_history.end());
        result = attempt();
    }
    const instant last = std::min(d_history.end(), d_scene_start + longest_window);
    const instant end = part.end;
    // What cut the scene short may have been motion, or a signal's own changes of power.
    for (instant further = end; further < last && !is_resolved(result);) {
        further = 4 * further - 3 * d_scene_start;
        further = further + (further - d_scene_start) / 2 < last ? further : last;
        TRACE(" acquire further %ld..%ld", d_scene_start, further);
        adaptation longer =
            acquire(empty, known, d_history.view(d_scene_start, further), d_settings);
        if (is_resolved(longer) && longer.state.size() >= result.state.size() &&
            fits_as_well(longer.state, result.state)) {
            result = std::move(longer);
            part = { further, further, further };
        }
    }
    if (correct_radio(find_images(result), empty)) {
        result = attempt();
    }
    d_scene_start = result.samples.start;
    d_window = part.end - d_scene_start;
    d_next_review = part.end + std::max(d_window / 2, std::min<Index>(shortest_moving_window,
                                                                      d_user.block_length));
    return result;
}

void controller::review(adaptation& result)
{
    const instant end = result.samples.end();
    const instant begin =
        result.state.is_moving()
            ? result.samples.start
            : std::min(std::max({ end - review_window, d_scene_start, d_history.begin() }),
                       result.samples.start);
    TRACE(" review %ld..%ld", begin, end);
    adaptation reviewed = reclassify(result.state, d_history.view(begin, end), d_settings);
    if (estimate state = reviewed.state; correct_radio(find_images(reviewed), state)) {
        reviewed = reclassify(state, reviewed.samples, d_settings);
    }
    if (reviewed.count > 0) {
        result = std::move(reviewed);
        d_window = end - begin;
    }
    const instant age = end - d_scene_start;
    d_next_review = end + (age < review_window ? age / 3 : std::min(3 * age, longest_review_wait));
}

void controller::follow(instant end)
{
    const instant begin = std::min(std::max(d_position, d_past_change), end - 1);
    // Motion and speech change the covariance all the time, and are cut only where they must be.
    const bool restless =
        d_estimate && (d_estimate->is_moving() || d_estimate->has_varying_power());
    segment part = restless ? segment{ end, end, end } : find_segment(begin, end);
    for (instant at = d_position; at < part.block_end;) {
        // The fit of a moving channel is best well inside its window, so that reaches a hop
        // further.
        const bool hops = d_estimate && d_estimate->is_moving();
        const Index hop = d_window / 4 + 1;
        const instant fresh =
            std::min(std::max({ at, begin, hops ? d_adapted : at }), part.end - 1);
        const instant ahead = hops && fresh + hop * 5 / 4 < part.end ? fresh + hop : part.end;
        instant next = ahead < part.end ? std::max(ahead - hop, at + hop / 2 + 1) : part.block_end;
        TRACE("block %ld..%ld (%ld) window %ld", at, next, ahead, d_window);
        std::optional<adaptation> result = try_adapting(fresh, ahead);
        if (!result && at > d_position) {
            return;
        }
        if (!result && restless) {
            part = find_segment(begin, hops ? std::min(end, begin + d_window) : end);
            next = part.block_end;
            result = part.end < ahead ? try_adapting(begin, part.end) : std::nullopt;
        }
        if (!result && d_estimate && !hops) {
            // The models see changes that the covariance hardly shows.
            const instant change = find_break(
                *d_estimate,
                d_history.view(std::min(std::max(d_scene_start, d_history.begin()), begin),
                               part.end),
                begin);
            if (change > begin + shortest_scene && change < part.end) {
                // It shows only once some samples of the next scene are in.
                part = { change - shortest_scene / 2, change + 4, change };
                next = change;
                result = try_adapting(begin, part.end);
            }
        }
        const bool same = result && (at > d_position || result->samples.end() < d_next_review);
        if (!result) {
            result = reacquire(part);
            next = part.block_end;
        } else if (!same) {
            review(*result);
        }
        adopt(*result, same);
        part.block_end = usable_end(part.block_end);
        next = std::min(next, part.block_end);
        d_ratings = rate(*result, at, next);
        step(result->samples.end() + d_estimate->filter.lags.first);
        emit(at, next);
        d_report.add(d_ports, d_ratings, next - at);
        at = next;
        if (at == part.block_end) {
            d_past_change = part.end < end ? part.next : at;
            plan_next_block(*result);
        }
    }
}

void controller::hold(instant end)
{
    const window samples = d_history.view(std::max({ std::min(d_position, end - still_window),
                                                     end - longest_window, d_history.begin() }),
                                          end);
    if (!d_estimate) {
        d_estimate = empty_estimate(samples, d_settings);
    }
    const adaptation result = assess(*d_estimate, samples, d_settings);
    d_estimate = result.state;
    end = usable_end(end);
    d_ratings = rate(result, d_position, end);
    emit(d_position, end);
    d_report.add(d_ports, d_ratings, end - d_position);
}

void controller::iterate(instant end)
{
    const window samples =
        d_history.view(std::max(end - d_user.block_length, d_history.begin()), end);
    plain_result result = iterate_plainly(
        d_estimate ? *d_estimate : empty_estimate(samples, d_settings), samples, d_settings);
    adopt(result.assessed, false);
    end = usable_end(end);
    d_objective_value = result.objective_value;
    d_ratings = rate(result.assessed, d_position, end);
    emit(d_position, end);
    d_report.add(d_ports, d_ratings, end - d_position);
}

void controller::adopt(adaptation& result, bool same_transmitters)
{
    estimate& state = result.state;
    for (int k = 0; k < state.size(); ++k) {
        transmitter& one = state.transmitters[k];
        one.id = one.id != 0 ? one.id : ++d_last_id;
        if (d_user.refine && (one.alpha == 0 || !same_transmitters) && result.count > 0) {
            one.alpha = best_alpha(result.cleaned_outputs.col(k));
        }
    }
    if (!same_transmitters) {
        d_ports.update(state, d_position);
        if (d_estimate) {
            for (transmitter one : d_estimate->transmitters) {
                one.channel = one.channel.held_at(static_cast<double>(d_position));
                d_paused.push_back(std::move(one));
            }
        }
        const auto is_forgotten = [&](const transmitter& paused) {
            return !d_ports.is_reserved_for(paused.id) ||
                   std::any_of(state.transmitters.begin(), state.transmitters.end(),
                               [&](const transmitter& one) { return one.id == paused.id; });
        };
        d_paused.erase(std::remove_if(d_paused.begin(), d_paused.end(), is_forgotten),
                       d_paused.end());
        TRACE_STATE(" ADOPT", state);
    }
    if (state.is_moving()) {
        // A cubic term means that the window is too long for the motion, and no quadratic too
        // short.
        const Index length = result.samples.length();
        d_window = state.degree() == highest_degree ? length * 7 / 8
                   : state.degree() == 1            ? length * 5 / 4
                                         : std::max(length, std::min(d_window, review_window));
        d_window = std::clamp(
            d_window,
            std::min(std::max(shortest_moving_window, longest_model_window(state)), review_window),
            review_window);
    }
    if (!d_estimate || state.noise_memory < d_estimate->noise_memory ||
        d_still_since < d_scene_start) {
        d_still_since = result.samples.start;
    }
    d_estimate = state;
    d_adapted = result.samples.end();
}

void controller::step(instant end)
{
    const window samples =
        d_history.view(std::max({ end - step_window, d_scene_start, d_history.begin() }), end);
    if (d_estimate->size() == 0 || samples.length() < shortest_scene ||
        Eigen::ArrayXf::Map(samples.flags, samples.length()).minCoeff() == 0) {
        return;
    }
    const range_step taken = measure_range_step(
        *d_estimate, outputs(*d_estimate, samples, d_settings.filter_limits), d_settings);
    take_step(*d_estimate, taken);
    d_objective_value = taken.objective_value;
}

void controller::emit(instant begin, instant end)
{
    const estimate& state = *d_estimate;
    const window samples = d_history.view(begin, end);
    if (d_portless.rows() < samples.length() || d_portless.cols() != state.size()) {
        d_portless.resize(samples.length(), state.size());
    }
    std::vector<sample*> to(state.size());
    for (int k = 0; k < state.size(); ++k) {
        to[k] = d_portless.col(k).data();
    }
    for (int port = 0; port < d_ports.size(); ++port) {
        sample* stream = d_outputs[port] + (begin - d_position);
        if (const auto index = d_ports.transmitter_on(port)) {
            to[*index] = stream;
        } else {
            std::fill_n(stream, samples.length(), sample());
        }
    }
    write_outputs(state, samples, d_settings.filter_limits, to.data());
}

void controller::plan_next_block(const adaptation& result)
{
    // The filter may rest once more samples would gain no output 0.1 dB.
    constexpr double tolerable_share = 0.02;
    const estimate& state = *d_estimate;
    bool settled = !state.is_moving() && !state.has_varying_power() && result.count > 0;

    for (int k = 0; k < state.size(); ++k) {
        const transmitter& one = state.transmitters[k];
        const double leaks = one.fit.misfit * one.fit.correlation_length * state.size() *
                             one.channel.lags.size() / one.memory;
        const double disturbance =
            one.fit.reliable ? one.fit.disturbance : std::min(d_ratings[k].disturbance, 1e-2);
        settled = settled && leaks < tolerable_share * disturbance;
    }
    if (settled && d_adapted == d_history.end() && d_adapted - d_scene_start >= review_window / 2) {
        d_detector.emplace(result);
        // A channel that has stood still for some time will not move far in as much again.
        d_next_adaptation =
            std::min(d_next_review, d_adapted + std::min(d_adapted - d_still_since, longest_coast));
    }
}

const block_report& controller::finish_report()
{
    block_report& report = d_report.finish(d_ports);
    d_position += static_cast<instant>(report.length);
    if (!d_estimate) {
        return report;
    }
    for (int port = 0; port < d_ports.size(); ++port) {
        const auto index = d_ports.transmitter_on(port);
        report.ports[port].alpha =
            index ? alpha_of(d_estimate->transmitters[*index], d_settings) : 0;
    }
    report.num_sources = static_cast<int>(std::count_if(
        d_ratings.begin(), d_ratings.end(), [](const rating& one) { return one.heard; }));
    report.objective_value = std::isfinite(d_objective_value) ? d_objective_value : 0;
    report.obstacle = find_obstacle(*d_estimate, d_ratings, d_settings);
    return report;
}

matrix controller::filters() const
{
    const Index antennas = d_user.num_inputs;
    const lag_range lags = d_estimate ? d_estimate->filter.lags : lag_range{};
    const int taps = d_user.taps > 0 ? d_user.taps : 2 * lags.reach() + 1;
    matrix result = matrix::Zero(d_ports.size(), taps * antennas);
    for (int port = 0; port < d_ports.size(); ++port) {
        if (const auto index = d_ports.transmitter_on(port)) {
            result.row(port).segment((lags.first + taps / 2) * antennas, lags.size() * antennas) =
                d_estimate->filter.weights.row(*index);
        }
    }
    return result;
}

matrix controller::weights() const
{
    const Index antennas = d_user.num_inputs;
    const matrix taps = filters();
    if (d_user.taps > 0 || taps.cols() == antennas) {
        return taps;
    }
    const Index count = taps.cols() / antennas;
    matrix response = matrix::Zero(d_ports.size(), antennas);
    for (int port = 0; port < d_ports.size(); ++port) {
        const auto index = d_ports.transmitter_on(port);
        const double centre =
            index ? std::arg(d_estimate->transmitters[*index].autocorrelation_at(1)) : 0;
        for (Index tap = 0, lag = -count / 2; tap < count; ++tap, ++lag) {
            response.row(port) += std::polar(1.0, -centre * static_cast<double>(lag)) *
                                  taps.row(port).segment(tap * antennas, antennas);
        }
    }
    return response;
}

const transmitter* controller::transmitter_on(int port) const
{
    const auto index = d_ports.transmitter_on(port);
    return index ? &d_estimate->transmitters[*index] : nullptr;
}

matrix controller::channel() const
{
    matrix result = matrix::Zero(d_user.num_inputs, d_ports.size());
    for (int port = 0; port < d_ports.size(); ++port) {
        if (const auto index = d_ports.transmitter_on(port)) {
            result.col(port) =
                d_estimate->transmitters[*index].signature(static_cast<double>(d_position));
        }
    }
    return result;
}

} // namespace gr::bca
