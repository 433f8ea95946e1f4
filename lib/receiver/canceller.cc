// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/canceller.h"

#include "estimation/change_point.h"
#include "estimation/linear_algebra.h"
#include "receiver/user_search.h"
#include "tracking/schedule.h"

#include <cmath>
#include <functional>

namespace gr::bca {
namespace {

// In symbols of the slowest user. A window reaches back over those that the ports still wait for,
// and over the margin that these need.
constexpr double overlap_symbols = 128;
// With the overlap, enough that a user's phase, timing and gain cost the others 0.05 dB.
constexpr double step_symbols = 256;
// The last ones lack so much of their pulses that they may be wrong.
constexpr double edge_symbols = 4;
// So many show a clock at an SINR of 0 dB.
constexpr double search_symbols = 1024;
// In nats a sample: 3 and 6 dB in one direction.
constexpr double clear_change = M_LN2;
constexpr double harmful_change = 2 * M_LN2;

} // namespace

canceller::canceller(const separator_settings& settings, symbol_ports& ports)
    : d_ports(&ports), d_num_ports(settings.num_outputs), d_num_antennas(settings.num_inputs),
      // Those without a port are cancelled too, if they stand in the way.
      d_settings{ settings.num_outputs + settings.num_inputs + 1,
                  settings.objective,
                  settings.alpha,
                  true,
                  { -longest_reach, longest_reach },
                  true },
      d_antennas(settings.num_inputs)
{
}

void canceller::add(const window& antennas,
                    const std::vector<linear_output>& outputs,
                    bool may_search)
{
    const instant start = antennas.start;
    const instant end = antennas.end();
    const instant needed = std::min(start - search_length(), d_done - samples_for(overlap_symbols));
    d_antennas.append(antennas.antennas.rows.data(), start, antennas.length(), needed);
    d_antennas.flags(start, end) = antennas.kept();
    d_linear.append(outputs, start, needed);
    may_search = may_search && d_schedule.is_affordable(end);
    if (d_users.empty() && !d_intrusion) {
        watch(outputs, start, may_search);
    }
    if (d_intrusion) {
        if (end >= *d_intrusion + cancel_schedule::shortest_wait) {
            deliver(search(), true, false);
        }
    } else if (!d_users.empty()) {
        if (end - d_done < std::max(samples_for(step_symbols), still_window)) {
            return;
        }
        if (may_search && d_schedule.is_due(end)) {
            deliver(search(), true, false);
        } else {
            follow(may_search);
        }
    } else if (!(may_search && d_schedule.is_due(end) && starts_cancelling(outputs))) {
        d_ports->add(d_selector.pass(outputs, start));
        d_done = end;
    }
}

void canceller::flush()
{
    if (d_intrusion || !d_users.empty()) {
        deliver(detect(d_users), false, true);
    }
    d_ports->flush();
}

//! Notes any sign in the tracker's outputs that the scene has changed.
void canceller::watch(const std::vector<linear_output>& outputs, instant start, bool may_search)
{
    double level = 0;
    int newest = d_newest_id;
    double period = 0;
    bool still = true;
    for (const linear_output& one : outputs) {
        const model_fit& fit = one.source.fit;
        level += std::log(fit.misfit);
        still = still && one.source.channel.degree() == 0;
        newest = std::max(newest, one.source.id);
        period = std::max(period, modem_of(fit.model) != nullptr ? period_of(fit.model) : 0);
    }
    // With an antenna to spare, the tracker nulls a newcomer by itself.
    const bool full = static_cast<int>(outputs.size()) == d_num_antennas;
    if (may_search && full && d_was_full && level > d_level + harmful_change) {
        d_intrusion = d_antennas.end();
    } else {
        d_period = std::max(period, 1.0);
    }
    d_was_full = full && still && period > 0;
    if (newest > d_newest_id || std::abs(level - d_level) > clear_change) {
        d_schedule.note_change(start);
        d_level = level;
        d_newest_id = newest;
    }
}

//! Not if every port has symbols without errors, and nulling the others costs them little.
bool canceller::may_help(const std::vector<linear_output>& outputs) const
{
    const auto count = static_cast<Index>(outputs.size());
    if (count == 0) {
        return false;
    }
    // The tracker follows motion better, so while it copes with that it cannot be bettered.
    const auto is_followed = [](const linear_output& one) {
        return one.source.channel.degree() > 0 && one.source.fit.reliable &&
               (is_errorless(one.source.fit) || modem_of(one.source.fit.model) == nullptr);
    };
    if (std::all_of(outputs.begin(), outputs.end(), is_followed)) {
        return false;
    }
    const auto now = static_cast<double>(d_antennas.end());
    matrix channels(count, outputs[0].source.channel.terms[0].rows());
    for (Index k = 0; k < count; ++k) {
        channels.row(k) = outputs[k].source.signature(now).normalized().adjoint();
    }
    const matrix losses = cholesky(loaded(times_adjoint(channels, channels), 1e-6)).inverse();
    int served = 0;
    for (Index k = 0; k < count; ++k) {
        const model_fit& fit = outputs[k].source.fit;
        served += is_errorless(fit) && losses(k, k).real() < worthwhile_ratio(fit) ? 1 : 0;
    }
    return served < d_num_ports;
}

bool canceller::starts_cancelling(const std::vector<linear_output>& outputs)
{
    if (!may_help(outputs)) {
        d_schedule.note_search(d_antennas.end(), 0);
        return false;
    }
    joint_detector detector = search();
    if (!output_selector::helps(detector, output_selector::pair(detector, d_linear), false)) {
        return false;
    }
    deliver(std::move(detector), true, false);
    return true;
}

//! Where the antennas' covariance last changed, unless that leaves too little to search.
instant canceller::scene_start() const
{
    const window samples = since(d_antennas.end() - search_length());
    const waveforms centred = samples.centred(samples.mean());
    const Eigen::ArrayXf kept = samples.kept();
    for (Index begin = 0;;) {
        const Index rest = samples.length() - begin;
        const Index next =
            first_change(signal_set(centred).part(begin, rest), kept.tail(rest), d_period).latest;
        if (next == 0 || rest - next < cancel_schedule::shortest_wait) {
            return samples.start + begin;
        }
        begin += next;
    }
}

//! Searches the present scene, starting from the users or else from the tracker's clear outputs.
joint_detector canceller::search()
{
    const window scene = since(scene_start());
    joint_detector detector(scene, d_users);
    for (const linear_transmission& one : d_linear.transmissions()) {
        if (d_users.empty() && one.on_air && one.fit.reliable) {
            const stretch known = one.in_window(scene.start, scene.length());
            waveform z = waveform::Zero(scene.length());
            known.of(z) = one.between(scene.start + known.begin, scene.start + known.end);
            detector.add(one.fit.model, std::move(z));
        }
    }
    search_users(detector, d_settings);
    detector.confirm();
    d_schedule.note_search(scene.end(), scene.length());
    if (scene.start <= std::max(d_done - samples_for(overlap_symbols), d_antennas.begin())) {
        return detector;
    }
    // Symbols are still due from before the change, and from those who were on the air then.
    std::vector<user> users = detector.handed_on(true);
    for (const user& one : d_users) {
        const auto is_it = [&](const user& other) { return other.id == one.id; };
        if (one.id != 0 && std::none_of(users.begin(), users.end(), is_it)) {
            users.push_back(one);
        }
    }
    return detect(users);
}

//! On the window that holds all symbols that are due.
joint_detector canceller::detect(const std::vector<user>& users) const
{
    // An envelope's clock, if it has one, is found anew each time.
    const bool has_envelope = std::any_of(users.begin(), users.end(), [](const user& one) {
        return modem_of(one.fit.model) == nullptr;
    });
    const Index shortest = has_envelope ? longest_step : cancel_schedule::shortest_wait;
    joint_detector detector(
        since(std::min(d_done - samples_for(overlap_symbols), d_antennas.end() - shortest)), users);
    detector.settle();
    return detector;
}

void canceller::follow(bool may_search)
{
    joint_detector detector = detect(d_users);
    const double rise = detector.residual_level() - d_level;
    const bool lost = std::any_of(detector.users().begin(), detector.users().end(),
                                  std::mem_fn(&detection::is_lost));
    if (lost || rise > clear_change) {
        d_schedule.note_change(d_antennas.end());
        d_level += rise;
    }
    if (may_search && (lost || rise > harmful_change)) {
        d_intrusion = d_antennas.end();
    } else {
        deliver(std::move(detector), false, false);
    }
}

void canceller::deliver(joint_detector detector, bool searched, bool ends)
{
    detector.confirm();
    output_selector::pairing pairs = output_selector::pair(detector, d_linear);
    const bool helps = output_selector::helps(detector, pairs, !d_users.empty());
    if (pairs.tracker_wins || (!helps && d_users.empty())) {
        detector = detect({});
        pairs = output_selector::pair(detector, d_linear);
        d_needed = 0;
    }
    // Where a search has found next to no such errors, none will come until something changes.
    const auto leaks = [](const user& one) { return one.leak > one.fit.inverse_sinr / 1000; };
    if (searched || std::any_of(d_users.begin(), d_users.end(), leaks)) {
        detector.estimate_leaks();
    }
    d_done = d_antennas.end();
    // After a change the tracker's output may still jump, until it has been reclassified.
    d_needed = helps ? d_done + full_window : d_needed;
    const bool goes_on = d_done < d_needed;
    d_intrusion.reset();
    d_was_full = false;
    d_level = searched ? detector.residual_level() : std::min(d_level, detector.residual_level());
    d_period = 1;
    d_sources = 0;
    d_resolved = true;
    for (const detection& one : detector.users()) {
        if (one.on_air.end == detector.length()) {
            d_period = std::max(d_period, period_of(one.fit.model));
            d_sources += one.confirmed && modem_of(one.fit.model) != nullptr ? 1 : 0;
            d_resolved = d_resolved && one.fit.reliable;
        }
    }
    for (const linear_transmission* one : pairs.others) {
        d_sources += one->on_air ? 1 : 0;
    }
    d_ports->add(d_selector.select(detector, pairs, d_done - (ends ? 0 : samples_for(edge_symbols)),
                                   goes_on));
    d_users = goes_on ? detector.handed_on(searched) : std::vector<user>();
}

void canceller::amend(block_report& report) const
{
    if (!d_users.empty()) {
        report.num_sources = std::max(report.num_sources, d_sources);
        report.obstacle = d_resolved ? obstacle::NONE : obstacle::TOO_MANY_TRANSMITTERS;
    }
}

Index canceller::samples_for(double symbols) const
{
    return std::min(static_cast<Index>(symbols * d_period), longest_window);
}

Index canceller::search_length() const
{
    return std::max(samples_for(search_symbols), full_window);
}

window canceller::since(instant begin) const
{
    return d_antennas.view(std::max(begin, d_antennas.begin()), d_antennas.end());
}

} // namespace gr::bca
