// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/controller.h"

#include "estimation/work.h"
#include "models/bounded.h"
#include "tracking/acquirer.h"
#include "tracking/combiner.h"
#include "tracking/handover.h"
#include "tracking/monitor.h"
#include "tracking/noise.h"
#include "tracking/plain_iteration.h"
#include "tracking/port_filters.h"
#include "tracking/radio_correction.h"
#include "tracking/resumption.h"

namespace gr::bca {
namespace {

// Samples from which each block's step of the range is taken.
constexpr Index step_window = 64;

//! By a tenth of the noise, which costs 0.4 dB.
bool dc_has_moved(const estimate& before, const estimate& after)
{
    return (after.dc.terms[0] - before.dc.terms[0]).squaredNorm() >
           0.1 * before.noise[0].trace().real();
}

tracking_settings derive(const separator_settings& user, bool symbols_wanted)
{
    const int affordable = std::min(longest_reach, (max_coefficients / user.num_inputs - 1) / 2);
    const lag_range limits =
        user.taps == 0 ? lag_range{ -std::min(affordable, user.block_length / 4), affordable }
                       : lag_range{ -std::min(longest_reach, user.taps / 2),
                                    std::min(longest_reach, (user.taps - 1) / 2) };
    return { user.num_outputs, user.objective, user.alpha, user.remove_dc, limits, symbols_wanted };
}

} // namespace

controller::controller(const separator_settings& settings, bool symbols_wanted)
    : d_user(settings), d_settings(derive(settings, symbols_wanted)),
      d_history(settings.num_inputs), d_ports(settings.num_outputs), d_report(settings.num_outputs),
      d_budget(settings.num_inputs, settings.live_rate),
      d_estimate(empty_estimate(settings.num_inputs)), d_position(-(settings.taps / 2))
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
    d_schedule.forget_before(d_position + d_user.taps / 2);
    d_detector.reset();
    for (transmitter& one : d_estimate.transmitters) {
        one.memory = std::min<double>(one.memory, still_window);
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
        d_schedule.reclassify_at(d_position);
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
    const Index context = d_detector && !d_estimate.crosstalk.exists() &&
                                  !d_schedule.reclassification_is_due(end + full_window)
                              ? d_detector->context() + std::max<Index>(step_window - offered, 0)
                              : full_window;
    d_history.append(inputs, arrival, offered, d_position - context - 2 * Index{ longest_reach },
                     d_conditioner.judged());
    d_conditioner.take(d_history, arrival);
    d_outputs = outputs;
    d_stream_ends = offered < d_user.block_length;
    const work_meter meter(d_budget.block_limit(offered));
    d_searched = false;
    if (offered > 0 && !(d_detector && !d_schedule.adaptation_is_due(end) && keep_steady(end))) {
        d_detector.reset();
        if (d_frozen) {
            screen(end);
            hold(end);
        } else if (!d_user.refine) {
            screen(end);
            iterate(end);
        } else if (!d_budget.is_spent()) {
            follow(screen(end));
        } else if (!is_tracking() || !follow_known(screen(end))) {
            wait(end);
        }
    }
    const block_report& report = finish_report();
    const auto length = static_cast<Index>(report.length);
    d_budget.note_block(length,
                        static_cast<std::int64_t>(charged_share(length, offered) *
                                                  static_cast<double>(meter.reading())),
                        d_searched && has_lock(d_ratings));
    return report;
}

//! Of the last block's work.
double controller::charged_share(Index length, Index offered) const
{
    if (d_frozen || !d_user.refine) {
        return 0;
    }
    if (d_searched || !(d_detector || d_estimate.size() == 0 || is_tracking())) {
        return 1;
    }
    // Known transmitters that come and go are worth twice as much work as a search.
    return 2 * length > offered ? 0 : 0.5;
}

//! Returns where the block may end.
instant controller::screen(instant end)
{
    const instant certain = d_conditioner.screen(d_history);
    if (d_settings.symbols_wanted) { // or the filter would spread an impulse over many symbols
        weigh(d_history.samples(d_position, end), d_history.flags(d_position, end));
    }
    return !d_stream_ends && 2 * certain > d_position + d_user.taps / 2 + end ? certain : end;
}

bool controller::is_tracking() const
{
    // Narrow signals can be decided well below the noise of the whole band.
    const auto is_single = [](const rating& one) { return one.single; };
    return has_lock(d_ratings) || (d_estimate.count_unreliable() < d_estimate.size() &&
                                   std::any_of(d_ratings.begin(), d_ratings.end(), is_single));
}

//! With no work left for a search, the filter takes whatever has come for noise.
bool controller::follow_known(instant end)
{
    if (d_estimate.is_moving() && d_schedule.moving_window() < end - d_position) {
        return false;
    }
    const window samples = recent(d_schedule.window_start(d_estimate, d_position, end), end);
    adaptation result =
        adapt(d_estimate, samples, { static_cast<double>(end - d_position), false, 2 }, d_settings);
    if (result.count == 0) {
        return false;
    }
    if (!continues(d_estimate, result, d_position)) {
        d_schedule.forget_before(end);
    }
    adopt(result, true);
    deliver(result, d_position, usable_end(end));
    return true;
}

//! Applies the filter as it is, but for the range's step. Fails if anything seems to have changed.
bool controller::keep_steady(instant end)
{
    const instant known = d_history.end() + d_estimate.filter.lags.first;
    end = usable_end(end);
    if (!d_detector->models_hold(d_estimate, d_history, known, end - d_position)) {
        return false;
    }
    step(known);
    emit(d_position, end);
    signal_set z = signal_set(d_portless).part(0, end - d_position);
    for (int port = 0; port < d_ports.size(); ++port) {
        if (const auto index = d_ports.transmitter_on(port)) {
            z.rows[*index] = d_outputs[port];
        }
    }
    if (!d_detector->levels_hold(z, d_history.view(d_position, end))) {
        return false;
    }
    for (int k = 0; k < d_estimate.size(); ++k) {
        d_ratings[k] = d_ratings[k].with_output(z[k]);
    }
    d_report.add(d_ports, d_ratings, end - d_position);
    return true;
}

//! Adapts to the block's first scene, or acquires it. A moving channel takes several hops.
void controller::follow(instant end)
{
    const instant begin = std::min(std::max(d_position, d_past_change), end - 1);
    const window offered = d_history.view(begin, end);
    const bool in_doubt = (d_estimate.is_moving() || d_estimate.count_unreliable() > 0) &&
                          !d_estimate.has_steady_carriers();
    if (in_doubt && d_schedule.restart_is_due(d_ratings, begin)) {
        d_searched = true;
        d_started = d_started && !holds_packets(offered, d_settings);
    }
    if (!d_started) {
        d_estimate = empty_estimate(offered, d_settings);
    }
    // Motion and speech change the covariance all the time, and are cut only where they must be.
    const bool cut_first = !d_estimate.is_moving() && !d_estimate.has_varying_power();
    segment part = cut_first ? find_segment(d_estimate, offered) : segment::until(end);
    for (instant at = d_position; at < part.block_end;) {
        // A polynomial is best well inside its window, so that reaches one hop further.
        const bool hops = d_estimate.is_moving();
        const instant fresh =
            std::min(std::max({ at, begin, hops ? d_schedule.adapted() : at }), part.end - 1);
        const Index hop = hops ? d_schedule.hop(part.end - fresh) : part.end - fresh;
        const instant ahead = fresh + hop;
        instant next =
            ahead < part.end ? std::max(ahead - hop * 3 / 4, at + hop / 2 + 1) : part.block_end;
        std::optional<explanation> found = explain(fresh, ahead, cut_first, at == d_position);
        if (at > d_position && (!found || is_overworked())) {
            return;
        }
        if (!found) {
            found = explain_change(begin, part, cut_first);
            next = d_history.end();
        }
        adaptation& result = found->result;
        d_searched =
            d_searched || found->by == route::ACQUIRING || found->by == route::RECLASSIFYING;
        if ((found->by == route::RESUMING || found->by == route::ACQUIRING) && at == d_position &&
            hand_over(result)) {
            return;
        }
        adopt(result, found->by == route::ADAPTING);
        part.block_end = usable_end(part.block_end);
        next = std::min(next, part.block_end);
        if (at == d_position) {
            step(result.samples.end() + d_estimate.filter.lags.first);
        }
        if (found->skips_samples && !d_estimate.is_moving()) {
            deliver(assess(d_estimate, recent(at, next), d_settings), at, next);
        } else {
            deliver(result, at, next);
        }
        at = next;
        if (at == part.block_end && result.count > 0 && d_schedule.adapted() == d_history.end() &&
            d_schedule.plan_steady_state(d_estimate, d_ratings)) {
            d_detector.emplace(result);
        }
    }
    d_past_change = part.end < end ? part.next : part.block_end;
}

//! Makes a block of the samples that the last scene shares with the next, if there are any.
bool controller::hand_over(const adaptation& next)
{
    std::optional<overlap> both =
        find_overlap(d_estimate, next.state, recent(d_position, next.samples.start), d_settings);
    if (!both) {
        return false;
    }
    adaptation result = next;
    result.state = std::move(both->state);
    result.samples = recent(d_position, both->end);
    result.count = 0; // its references belong to the next scene
    adopt(result, false);
    d_ratings = both->ratings;
    emit(d_position, both->end);
    d_report.add(d_ports, d_ratings, both->end - d_position);
    return true;
}

//! By transmitters that are known already. Nothing if the samples from `fresh` on hold anything
//! else.
std::optional<controller::explanation>
controller::explain(instant fresh, instant end, bool may_resume, bool may_reclassify)
{
    if (auto resumed = may_resume ? try_resuming(fresh, end) : std::nullopt) {
        return explanation{ std::move(*resumed), route::RESUMING };
    }
    if (auto adapted = try_adapting(fresh, end)) {
        return may_reclassify ? reclassify_if_due(std::move(*adapted))
                              : explanation{ std::move(*adapted), route::ADAPTING };
    }
    return std::nullopt;
}

//! By the old scene up to a change that was missed, or else by a new one. Moves `part` to suit.
controller::explanation controller::explain_change(instant begin, segment& part, bool was_cut)
{
    if (auto shorter = try_shorter(begin, part, was_cut)) {
        return reclassify_if_due(std::move(*shorter));
    }
    new_scene scene = reacquire(begin, part);
    part = scene.part;
    return { std::move(scene.found), route::ACQUIRING, scene.start > begin };
}

//! Applies the filter as it is, and vouches for nothing.
void controller::wait(instant end)
{
    end = usable_end(end);
    d_schedule.forget_before(end);
    emit(d_position, end);
    d_ratings.assign(d_estimate.size(), {});
    d_report.add(d_ports, d_ratings, end - d_position);
}

void controller::hold(instant end)
{
    const window samples = d_history.view(std::max({ std::min(d_position, end - still_window),
                                                     end - longest_window, d_history.begin() }),
                                          end);
    const adaptation result = assess(d_estimate, samples, d_settings);
    d_estimate = result.state;
    deliver(result, d_position, usable_end(end));
}

void controller::iterate(instant end)
{
    const window samples =
        d_history.view(std::max(end - d_user.block_length, d_history.begin()), end);
    plain_result result = iterate_plainly(d_estimate, samples, d_settings);
    adopt(result.assessed, false);
    d_objective_value = result.objective_value;
    deliver(result.assessed, d_position, usable_end(end));
}

//! Nothing unless the samples begin a scene of known transmitters.
std::optional<adaptation> controller::try_resuming(instant begin, instant end)
{
    const window samples = without_edges(
        d_history.view(begin, std::min(end, begin + longest_window)), true, end < d_history.end());
    std::optional<adaptation> result =
        d_started ? resume(d_estimate, d_paused, samples, d_settings) : std::nullopt;
    if (result) {
        d_schedule.note_resumption(*result);
    }
    return result;
}

//! Nothing if the samples from `fresh` on belong to another scene.
std::optional<adaptation> controller::try_adapting(instant fresh, instant end) const
{
    if (!d_started) {
        return std::nullopt;
    }
    const window whole = recent(d_schedule.window_start(d_estimate, fresh, end), end);
    // While decisions are safe, the last fit can stand for the samples that it has seen.
    const instant unsure = d_schedule.adapted() - d_estimate.longest_model_window() / 4;
    const bool remembers = d_schedule.predicts_well() && whole.start < unsure &&
                           end - unsure > 2 * d_estimate.longest_model_window();
    const window samples = remembers ? whole.part(unsure, end) : whole;
    const auto unseen =
        static_cast<double>(std::clamp<Index>(end - d_schedule.adapted(), 0, samples.length()));
    adaptation_plan plan{ unseen };
    plan.remembered = samples.start - whole.start;
    adaptation result = adapt(d_estimate, samples, plan, d_settings);
    // A polynomial can bend a long way toward a change that is no motion.
    const bool jumps = result.state.is_moving() && !d_estimate.is_moving() &&
                       find_break(d_estimate, samples, std::max(fresh, samples.start));
    if (result.count > 0 && (jumps || !continues(d_estimate, result, fresh))) {
        return std::nullopt;
    }
    return result;
}

//! Looks more closely for the end of the scene, and moves `part` there.
std::optional<adaptation> controller::try_shorter(instant begin, segment& part, bool was_cut) const
{
    std::optional<adaptation> result;
    if (!was_cut) {
        const instant end = d_estimate.is_moving()
                                ? std::min(part.end, begin + d_schedule.moving_window())
                                : part.end;
        part = find_segment(d_estimate, d_history.view(begin, end));
        result = part.end < end ? try_adapting(begin, part.end) : std::nullopt;
    }
    if (!result && !d_estimate.is_moving()) {
        const auto broken = find_break(
            d_estimate, recent(std::min(d_schedule.scene_start(), begin), part.end), begin);
        if (broken && broken->block_end > begin + shortest_scene) {
            part = *broken;
            result = try_adapting(begin, part.end);
        }
    }
    return result;
}

//! Starts a new scene, which seems to end with `part`.
new_scene controller::reacquire(instant begin, segment part)
{
    std::vector<transmitter> known = d_estimate.transmitters;
    for (transmitter& one : known) {
        one.channel = one.channel.held_at(static_cast<double>(d_position));
        one.memory = d_estimate.is_moving() ? 0 : one.memory;
    }
    known.insert(known.end(), d_paused.rbegin(), d_paused.rend());
    const window ahead = d_history.view(begin, std::min(d_history.end(), begin + longest_window));
    estimate empty = d_started ? empty_scene(d_estimate, ahead, d_settings) : d_estimate;
    if (known.empty()) {
        correct_radio(d_conditioner, d_history, ahead, empty);
    }
    const auto search = [&] {
        new_scene first = acquire_scene(empty, known, ahead, part, d_started, d_settings);
        if (!may_go_on(first, known, ahead)) {
            return first;
        }
        auto longer = d_budget.may_extend() ? extend_scene(first, empty, known, ahead, d_settings)
                                            : std::nullopt;
        d_budget.note_extension(longer.has_value());
        return longer ? std::move(*longer) : std::move(first);
    };
    new_scene scene = search();
    if (correct_radio(d_conditioner, d_history, scene.found, empty)) {
        scene = search();
    }
    d_schedule.note_acquisition(scene.found, d_user.block_length);
    return scene;
}

controller::explanation controller::reclassify_if_due(adaptation result)
{
    const instant end = result.samples.end();
    if (!d_schedule.reclassification_is_due(end)) {
        return { std::move(result), route::ADAPTING };
    }
    if (d_schedule.fits_as_classified(result.state) && leaves_white_noise(result, true)) {
        d_schedule.note_reclassification(result);
        return { std::move(result), route::ADAPTING };
    }
    const instant begin = result.state.is_moving() || dc_has_moved(d_estimate, result.state)
                              ? end
                              : std::max(end - full_window, d_schedule.scene_start());
    const window samples = recent(std::min(begin, end - result.span()), end);
    adaptation reclassified = reclassify(result.state, samples, d_settings);
    if (estimate state = reclassified.state;
        correct_radio(d_conditioner, d_history, reclassified, state)) {
        reclassified = reclassify(state, reclassified.samples, d_settings);
    }
    if (reclassified.count > 0) {
        result = std::move(reclassified);
        // They rest on this window at least, also where their memory was cut.
        result.state.noise_memory = std::max(result.state.noise_memory, result.count);
        for (transmitter& one : result.state.transmitters) {
            one.memory = std::max(
                one.memory, one.fit.reliable && one.fit.model->has_symbols() ? result.count : 0);
        }
    }
    d_schedule.note_reclassification(result);
    return { std::move(result), route::RECLASSIFYING };
}

void controller::adopt(adaptation& result, bool same_transmitters)
{
    if (same_transmitters && d_conditioner.has_spurs()) {
        waveforms rest = beside_transmitters(result);
        d_conditioner.follow_spurs(d_history, rest, result.samples.start);
    }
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
        for (transmitter& one : d_estimate.transmitters) {
            one.channel = one.channel.held_at(static_cast<double>(d_position));
            d_paused.push_back(std::move(one));
        }
        const auto is_forgotten = [&](const transmitter& paused) {
            return !d_ports.is_reserved_for(paused.id) ||
                   std::any_of(state.transmitters.begin(), state.transmitters.end(),
                               [&](const transmitter& one) { return one.id == paused.id; });
        };
        d_paused.erase(std::remove_if(d_paused.begin(), d_paused.end(), is_forgotten),
                       d_paused.end());
    }
    // No later window may span a step of the DC.
    if (d_schedule.scene_start() < d_position && dc_has_moved(d_estimate, state)) {
        d_schedule.forget_before(d_position);
    }
    d_schedule.note_adaptation(result, same_transmitters);
    d_estimate = state;
    d_started = true;
}

void controller::step(instant end)
{
    const window samples = recent(std::max(end - step_window, d_schedule.scene_start()), end);
    if (d_estimate.size() == 0 || samples.length() < min_block_length ||
        Eigen::ArrayXf::Map(samples.flags, samples.length()).minCoeff() == 0) {
        return;
    }
    d_objective_value = d_step.take(d_estimate, samples, d_settings);
}

void controller::emit(instant begin, instant end)
{
    const window samples = d_history.view(begin, end);
    if (d_portless.rows() < samples.length() || d_portless.cols() != d_estimate.size()) {
        d_portless.resize(samples.length(), d_estimate.size());
    }
    short_list<sample*> to = columns_of(d_portless);
    for (int port = 0; port < d_ports.size(); ++port) {
        sample* stream = d_outputs[port] + (begin - d_position);
        if (const auto index = d_ports.transmitter_on(port)) {
            to[*index] = stream;
        } else {
            std::fill_n(stream, samples.length(), sample());
        }
    }
    write_outputs(d_estimate, samples, d_settings.filter_limits, to.data());
}

void controller::deliver(const adaptation& result, instant begin, instant end)
{
    d_ratings = rate(result, begin, end);
    emit(begin, end);
    d_report.add(d_ports, d_ratings, end - begin);
}

//! A filter that looks ahead leaves its last samples for the next block, if there is one.
instant controller::usable_end(instant end) const
{
    const int ahead = d_estimate.is_moving()
                          ? d_estimate.crosstalk.paths.lags.reach() -
                                filter_lags(d_estimate, d_settings.filter_limits).first
                          : -d_estimate.filter.lags.first;
    return std::min(end, d_history.end() -
                             (d_user.taps == 0 && !d_stream_ends ? ahead : d_user.taps / 2));
}

//! As much of a stretch as the history still has.
window controller::recent(instant begin, instant end) const
{
    return d_history.view(std::min(std::max(begin, d_history.begin()), end), end);
}

const block_report& controller::finish_report()
{
    block_report& report = d_report.finish(d_ports);
    d_position += static_cast<instant>(report.length);

    for (int port = 0; port < d_ports.size(); ++port) {
        const transmitter* source = transmitter_on(port);
        report.ports[port].alpha = source != nullptr ? alpha_of(*source, d_settings) : 0;
    }
    report.num_sources = static_cast<int>(std::count_if(
        d_ratings.begin(), d_ratings.end(), [](const rating& one) { return one.heard; }));
    report.objective_value = std::isfinite(d_objective_value) ? d_objective_value : 0;
    report.obstacle = find_obstacle(d_estimate, d_ratings, d_settings);
    return report;
}

matrix controller::filters() const { return port_filters(d_estimate, d_ports, d_user.taps); }

matrix controller::weights() const
{
    return d_user.taps > 0 ? filters() : port_responses(d_estimate, d_ports);
}

matrix controller::channel() const
{
    return port_channels(d_estimate, d_ports, static_cast<double>(d_position));
}

matrix controller::response(int port) const
{
    const transmitter* source = transmitter_on(port);
    return source != nullptr ? source->responses(static_cast<double>(d_position)) : matrix();
}

const transmitter* controller::transmitter_on(int port) const
{
    const auto index = d_ports.transmitter_on(port);
    return index ? &d_estimate.transmitters[*index] : nullptr;
}

} // namespace gr::bca
