// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/report.h"

#include "tracking/quality.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

//! How far the echoes reach that limit some output; 0 if none do.
int echo_reach(const ensemble& state)
{
    // Echoes matter from this share of an output's disturbance on. Pulse-shaped transmitters
    // beyond the antennas' number tie the outputs too, but less than this.
    constexpr double telling_share = 0.3;
    constexpr double least_shaped_echo = 0.15;
    int reach = 0;
    for (const track& source : state.tracks) {
        const double least = source.white
                                 ? telling_share * source.disturbance / (1 + source.disturbance)
                                 : least_shaped_echo;
        reach = std::max(reach, source.echo > least ? source.echo_reach : 0);
    }
    return reach;
}

obstacle find_obstacle(const ensemble& state)
{
    if (state.size() == 0) {
        return obstacle::NO_SIGNAL;
    }
    if (echo_reach(state) > 0) {
        return obstacle::ECHOES;
    }
    const auto locked = [](const track& source) { return source.locked; };
    const auto count = std::count_if(state.tracks.begin(), state.tracks.end(), locked);
    // With a spare direction, an unlocked track beside locked ones is a jammer that is nulled.
    const bool crowded = count == 0 || (count + 1 < state.size() && !state.noise.has_spare());
    return crowded ? obstacle::TOO_MANY_TRANSMITTERS : obstacle::NONE;
}

} // namespace

void report_builder::begin()
{
    d_report.length = 0;
    std::fill(d_report.ports.begin(), d_report.ports.end(), port_report{});
    std::fill(d_totals.begin(), d_totals.end(), total{});
    d_heard = false;
}

void report_builder::add_port(int port, double samples, double disturbance, const track* source)
{
    total& sum = d_totals[port];
    sum.samples += samples;
    sum.disturbance += samples * disturbance;
    // The lock is that of the last stretch, unless the block as a whole is far worse.
    sum.locked = source != nullptr && source->locked &&
                 (within_lock(sum.disturbance / sum.samples, true) ||
                  sum.disturbance <= 2 * sum.samples * source->disturbance);
    d_report.ports[port].active = true;
    d_report.ports[port].alpha = source != nullptr ? source->alpha[0] : 0;
}

void report_builder::add(tracker& source, const observation& block)
{
    d_report.length += block.length();
    d_heard = d_heard || source.heard();
    for (int port = 0; port < source.ports().size(); ++port) {
        if (const auto index = source.ports().track_of(port)) {
            const track& carried = source.state().tracks[*index];
            d_report.ports[port].active = true;
            d_report.ports[port].new_source |= source.ports().take_news(port);
            if (source.heard()) {
                add_port(port, block.count(), carried.disturbance, &carried);
            }
        }
    }
}

//! Tracks go on learning while the outputs are frozen. A track's output holds all that the inputs
//! have of its transmitter, so another row's SINR follows from its coherence with that output.
void report_builder::add_frozen(const tracker& source, const observation& block, const matrix& rows)
{
    d_report.length += block.length();
    if (!source.heard()) {
        return;
    }
    d_heard = true;
    const ensemble& state = source.state();
    multiply(rows, block.moments(), d_heard_by_port);
    multiply(state.rows, block.moments(), d_heard_by_track);
    for (int port = 0; port < rows.rows(); ++port) {
        const double power = rows.row(port).dot(d_heard_by_port.row(port)).real();
        if (!(power > 0)) {
            continue;
        }
        const track* nearest = nullptr;
        double signal = 1 / (1 + unknown_disturbance);
        for (int i = 0; i < state.size(); ++i) {
            const double coherence =
                std::norm(state.rows.row(i).dot(d_heard_by_port.row(port))) /
                (power * state.rows.row(i).dot(d_heard_by_track.row(i)).real());
            const double share = std::min(coherence, 1.0) / (1 + state.tracks[i].disturbance);
            if (share > signal) {
                signal = share;
                nearest = &state.tracks[i];
            }
        }
        add_port(port, block.count(), 1 / signal - 1, nearest);
    }
}

const block_report& report_builder::finish(const ensemble& state,
                                           const separator_settings& settings)
{
    // What floats can hold.
    constexpr double highest_sinr_db = 110;
    for (std::size_t port = 0; port < d_totals.size(); ++port) {
        const total& sum = d_totals[port];
        port_report& report = d_report.ports[port];
        if (sum.samples > 0 && sum.disturbance >= 0) {
            report.sinr_db = std::clamp(10 * std::log10(sum.samples / sum.disturbance),
                                        lowest_sinr_db, highest_sinr_db);
            report.locked = sum.locked;
            report.alpha = settings.alpha > 0 ? settings.alpha : report.alpha;
        }
    }
    const auto original = [](const track& source) { return !source.copy; };
    d_report.num_sources =
        d_heard
            ? static_cast<int>(std::count_if(state.tracks.begin(), state.tracks.end(), original))
            : 0;
    d_report.objective_value = std::isfinite(state.objective_value) ? state.objective_value : 0;
    d_report.obstacle = d_heard ? find_obstacle(state) : obstacle::NO_SIGNAL;
    // An equaliser needs about the echoes' reach on either side of the main path.
    const int wanted_taps = std::max(2 * echo_reach(state) + 3, 2 * settings.taps + 1);
    d_report.suggested_taps =
        d_report.obstacle == obstacle::ECHOES ? std::min(wanted_taps, most_taps(settings)) : 0;
    return d_report;
}

} // namespace gr::bca
