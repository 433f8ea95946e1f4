// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/ports.h"

#include "estimation/assignment.h"
#include "tracking/identity.h"

#include <utility>

namespace gr::bca {
namespace {

// Claims on a port, each above any sum of those below.
constexpr double own_claim = 1e7;      // it is on the port
constexpr double modelled_claim = 1e5; // signals come before noise
constexpr double strength_claim = 1e4; // times its rank, from 0 to 1
constexpr double return_claim = 40;    // it was on the port before a pause
constexpr double jump_claim = 10;      // the port's transmitter went as this one came
constexpr double unused_claim = 2;     // so that other ports wait for their transmitters

//! Up to 3, for channels alike in direction, in the antennas' levels, and in strength. A phase
//! jump in one receiver leaves the last two as they were.
double affinity(const column_vector& a, const column_vector& b)
{
    return likeness(a, b) + likeness(a.cwiseAbs(), b.cwiseAbs()) +
           2 * a.norm() * b.norm() / (a.squaredNorm() + b.squaredNorm());
}

//! 1 for signals of one kind and on one clock, and otherwise 0.
double kinship(const model_fit& a, const model_fit& b)
{
    const auto name = [](const model_fit& fit) { return fit.model ? fit.model->name() : ""; };
    return name(a) == name(b) && !have_other_clocks(a, b) ? 1 : 0;
}

} // namespace

double port_map::claim(int port,
                       const transmitter& source,
                       const column_vector& signature,
                       double rank,
                       instant time) const
{
    const port_state& output = d_ports[port];
    const double base = 1 + strength_claim * rank + (source.is_modelled() ? modelled_claim : 0);
    if (output.id == source.id) {
        return base + return_claim + (output.index && source.is_modelled() ? own_claim : 0);
    }
    if (output.id == 0) {
        // With a port for each antenna, two polarisations keep their places.
        return base + unused_claim +
               (size() == signature.size() ? std::norm(signature.normalized()(port))
                                           : rank * (size() - port) / size());
    }
    if (output.just_left) {
        return base + jump_claim + affinity(output.signature, signature) +
               4 * kinship(output.fit, source.fit);
    }
    return base + kinship(output.fit, source.fit) + 1 -
           1 / std::log(static_cast<double>(time - output.last_heard) + 3);
}

void port_map::update(const estimate& state, instant time)
{
    const auto now = static_cast<double>(time);
    std::vector<column_vector> signatures;
    Eigen::ArrayXd strengths(state.size());
    for (int k = 0; k < state.size(); ++k) {
        signatures.push_back(state.transmitters[k].signature(now));
        strengths(k) = signatures[k].squaredNorm();
    }
    for (port_state& output : d_ports) {
        const bool present =
            std::any_of(state.transmitters.begin(), state.transmitters.end(),
                        [&](const transmitter& one) { return one.id == output.id; });
        output.just_left = output.index && !present;
        output.last_heard = output.index ? time : output.last_heard;
    }
    const int slots = std::max(size(), state.size());
    Eigen::MatrixXd claims = Eigen::MatrixXd::Zero(slots, slots);
    for (int k = 0; k < state.size(); ++k) {
        const double rank = static_cast<double>((strengths <= strengths(k)).count()) / state.size();
        for (int port = 0; port < size(); ++port) {
            const double value = claim(port, state.transmitters[k], signatures[k], rank, time);
            claims(port, k) = std::isfinite(value) ? value : 0;
        }
    }
    const std::vector<int> chosen = best_assignment(claims);
    for (int port = 0; port < size(); ++port) {
        port_state& output = d_ports[port];
        output.index.reset();
        if (const int k = chosen[port]; k < state.size()) {
            const transmitter& source = state.transmitters[k];
            output.news = output.news || output.id != source.id;
            if (output.id != source.id || source.fit.reliable || !output.fit.reliable) {
                output.fit = source.fit;
            }
            output.id = source.id;
            output.index = k;

            output.signature = signatures[k];
        }
    }
}

void port_map::reorder(const std::vector<int>& order)
{
    const std::vector<port_state> before = d_ports;
    for (int port = 0; port < size(); ++port) {
        d_ports[port] = before[order[port]];
        d_ports[port].news = d_ports[port].news || (order[port] != port && d_ports[port].index);
    }
}

bool port_map::is_reserved_for(int id) const
{
    return std::any_of(d_ports.begin(), d_ports.end(),
                       [=](const port_state& output) { return output.id == id; });
}

bool port_map::take_news(int port) { return std::exchange(d_ports[port].news, false); }

} // namespace gr::bca
