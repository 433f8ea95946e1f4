// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/ports.h"

#include "estimation/assignment.h"
#include "tracking/upright.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::bca {
namespace {

// A track is a port's transmitter when it would take in nearly all that that one sends: all but
// what a channel drifts and a new row errs by, and what an MMSE row lets through of the others.
constexpr double drift_share = 0.04;
constexpr double most_unlikeness = 0.2;

// A port this freshly vacated may have lost its transmitter to a jump of the channel.
constexpr int jump_blocks = 2;

// Claims on a port, each rank above any sum of those below.
constexpr double own_port_claim = 1e6;    // a transmitter on the air is never displaced
constexpr double evident_claim = 1e4;     // signals come before noise-like jammers
constexpr double strength_claim = 1e2;    // for each weaker track
constexpr double former_port_claim = 30;  // one that returns
constexpr double vacated_port_claim = 10; // one that may have jumped
constexpr double unused_port_claim = 2;   // so that the others wait for their transmitters

constexpr double same_constellation_claim = 2; // among those that may have jumped

bool is_same(const track& source, double likeness)
{
    return 1 - likeness < std::min(drift_share + 2 * source.disturbance, most_unlikeness);
}

int levels_of(const track& source)
{
    const grid_model* grid = source.model.grid();
    return source.model.decided() ? grid->levels_re + grid->levels_im : 0;
}

//! Up to 3, for channels alike in direction, in the antennas' levels, and in strength. A phase
//! jump in one receiver leaves the last two as they were.
double affinity(const Eigen::RowVectorXcd& a, const Eigen::RowVectorXcd& b)
{
    const double powers = a.squaredNorm() * b.squaredNorm();
    return (std::norm(a.dot(b)) + std::pow(a.cwiseAbs().dot(b.cwiseAbs()), 2)) / powers +
           2 * std::sqrt(powers) / (a.squaredNorm() + b.squaredNorm());
}

} // namespace

port_map::port_map(const separator_settings& settings)
    : d_ports(settings.num_outputs), d_square(settings.num_outputs == settings.num_inputs),
      d_main_tap(delay_of(settings) * settings.num_inputs)
{
}

void port_map::note_channels(const ensemble& before)
{
    if (before.size() == 0) {
        return;
    }
    const matrix channel = channel_rows(before.rows, before.moments);
    for (port_state& output : d_ports) {
        if (output.track) {
            output.channel = channel.row(*output.track);
            output.levels = levels_of(before.tracks[*output.track]);
            output.idle_blocks = 0;
        }
    }
}

//! For each port and track: the share of the port's last transmitter that would reach that track.
Eigen::MatrixXd port_map::recognise(const ensemble& after, const matrix& channel) const
{
    matrix span = channel;
    orthonormalise_rows(span);
    Eigen::MatrixXd likeness = Eigen::MatrixXd::Zero(size(), after.size());
    for (int p = 0; p < size(); ++p) {
        if (const auto& known = d_ports[p].channel) {
            const Eigen::RowVectorXd response =
                times_adjoint(*known, after.rows.rightCols(channel.cols())).cwiseAbs2();
            const double inside = times_adjoint(*known, span).squaredNorm() / known->squaredNorm();
            likeness.row(p) = response * (inside / response.sum());
        }
    }
    return likeness;
}

Eigen::MatrixXd port_map::claims(const ensemble& after,
                                 const matrix& channel,
                                 const Eigen::MatrixXd& likeness) const
{
    const int slots = std::max(size(), after.size());
    const Eigen::VectorXd strength = channel.rowwise().squaredNorm();
    Eigen::MatrixXd table = Eigen::MatrixXd::Zero(slots, slots);
    for (int i = 0; i < after.size(); ++i) {
        const auto weaker = static_cast<double>((strength.array() < strength(i)).count());
        for (int p = 0; p < size(); ++p) {
            const port_state& output = d_ports[p];
            double claim = strength_claim * weaker + (after.tracks[i].evident ? evident_claim : 0);
            if (!output.channel) {
                const double order = (weaker + 1) * (size() - p) / (slots * slots);
                claim += unused_port_claim +
                         (d_square ? std::norm(channel(i, d_main_tap + p)) / strength(i) : order);
            } else if (is_same(after.tracks[i], likeness(p, i))) {
                claim += (output.track ? own_port_claim : former_port_claim) + likeness(p, i);
            } else if (output.idle_blocks <= jump_blocks) {
                claim +=
                    vacated_port_claim + affinity(*output.channel, channel.row(i)) +
                    (output.levels == levels_of(after.tracks[i]) ? same_constellation_claim : 0);
            } else {
                claim -= 1.0 / output.idle_blocks;
            }
            table(p, i) =
                std::isfinite(claim) && !after.tracks[i].copy ? claim + strength_claim : 0;
        }
    }
    return table;
}

void port_map::hand_over(const ensemble& before, ensemble& after)
{
    note_channels(before);
    const matrix channel = channel_rows(after.rows, after.moments);
    const Eigen::MatrixXd likeness = recognise(after, channel);
    const std::vector<int> tracks = best_assignment(claims(after, channel, likeness));
    for (int p = 0; p < size(); ++p) {
        port_state& output = d_ports[p];
        const int i = tracks[p];
        if (i >= after.size() || after.tracks[i].copy) {
            output.track.reset();
            continue;
        }
        const bool same = is_same(after.tracks[i], likeness(p, i));
        const auto weights = after.rows.row(i).tail(channel.cols());
        Eigen::Index loudest = 0;
        channel.row(i).cwiseAbs2().maxCoeff(&loudest);
        const bool known = same || (output.channel && output.idle_blocks <= jump_blocks);
        align(after, i, known ? output.channel->dot(weights) : channel(i, loudest),
              same && output.track);
        output.news = output.news || !same;
        output.track = i;
    }
}

void port_map::age()
{
    constexpr int long_ago = 1 << 30;
    for (port_state& output : d_ports) {
        output.idle_blocks = output.track ? 0 : std::min(output.idle_blocks + 1, long_ago);
    }
}

void port_map::reorder(const std::vector<int>& order)
{
    const std::vector<port_state> before = d_ports;
    for (int p = 0; p < size(); ++p) {
        d_ports[p] = before[order[p]];
        d_ports[p].news = d_ports[p].news || (order[p] != p && d_ports[p].track);
    }
}

bool port_map::take_news(int port) { return std::exchange(d_ports[port].news, false); }

void port_map::gather(const matrix& rows, matrix& by_port) const
{
    by_port.setZero(size(), rows.cols());
    for (int p = 0; p < size(); ++p) {
        if (const auto& index = d_ports[p].track) {
            by_port.row(p) = rows.row(*index);
        }
    }
}

} // namespace gr::bca
