// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/ports.h"

#include "bca/algebra.h"
#include "estimation/assignment.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::bca::real {
namespace {

// Claims on a port, each rank above any sum of those below.
constexpr double own_port_claim = 1e6;     // a source that is present is never displaced
constexpr double non_gaussian_claim = 1e4; // signals come before noise
constexpr double strength_claim = 1e2;     // for itself and each weaker source
constexpr double former_port_claim = 30;   // one that returns
constexpr double vacated_port_claim = 10;  // one whose channel may have jumped
constexpr double unused_port_claim = 2;    // so that the others wait for their sources

//! An output carries a port's source when it would take in all that that one sends, but for what
//! a channel drifts and a row errs by.
bool is_same(const separation::rating& source, double likeness)
{
    constexpr double drift_share = 0.04;
    constexpr double most_unlikeness = 0.2;
    return 1 - likeness < std::min(drift_share + 2 * source.inverse_sinr, most_unlikeness);
}

//! Up to 3, for channels alike in direction, in the inputs' levels, and in strength. An input that
//! changes sign leaves the last two as they were.
double affinity(const vector& a, const vector& b)
{
    const double powers = a.squaredNorm() * b.squaredNorm();
    return (std::pow(a.dot(b), 2) + std::pow(a.cwiseAbs().dot(b.cwiseAbs()), 2)) / powers +
           2 * std::sqrt(powers) / (a.squaredNorm() + b.squaredNorm());
}

} // namespace

bool port_map::port_state::recently_used() const
{
    // A jump of the channel spoils the block that holds it, and at worst the next.
    constexpr int jump_blocks = 2;
    return channel.size() > 0 && idle_blocks <= jump_blocks;
}

port_map::port_map(int ports, int inputs) : d_ports(ports), d_square(ports == inputs) {}

//! For each port and output: the share of the port's last source that would reach that output.
matrix port_map::recognise(const separation& found) const
{
    bca::matrix basis = found.channel.transpose().cast<complex>();
    orthonormalise_rows(basis);
    const matrix span = basis.real();
    matrix likeness = matrix::Zero(size(), found.size());
    for (int p = 0; p < size(); ++p) {
        if (const vector& known = d_ports[p].channel; known.size() > 0) {
            const vector response = (found.weights * known).cwiseAbs2();
            const double inside = (span * known).squaredNorm() / known.squaredNorm();
            likeness.row(p) = response * (inside / response.sum());
        }
    }
    return likeness;
}

matrix port_map::claims(const separation& found, const matrix& likeness) const
{
    const int slots = std::max(size(), found.size());
    const vector strength = found.channel.colwise().squaredNorm();
    matrix table = matrix::Zero(slots, slots);
    for (int i = 0; i < found.size(); ++i) {
        const separation::rating& source = found.ratings[i];
        const auto rank = static_cast<double>((strength.array() < strength(i)).count() + 1);
        for (int p = 0; p < size(); ++p) {
            const port_state& port = d_ports[p];
            double claim = strength_claim * rank + (source.non_gaussian ? non_gaussian_claim : 0);
            if (port.channel.size() == 0) {
                claim +=
                    unused_port_claim + (d_square ? std::pow(found.channel(p, i), 2) / strength(i)
                                                  : rank * (size() - p) / (slots * slots));
            } else if (is_same(source, likeness(p, i))) {
                claim += (port.source ? own_port_claim : former_port_claim) + likeness(p, i);
            } else if (port.recently_used()) {
                claim += vacated_port_claim + affinity(port.channel, found.channel.col(i));
            } else {
                claim -= 1.0 / port.idle_blocks;
            }
            table(p, i) = std::isfinite(claim) ? claim : 0;
        }
    }
    return table;
}

void port_map::assign(const separation& found)
{
    constexpr int long_ago = 1 << 30;
    const matrix likeness = recognise(found);
    const std::vector<int> sources = best_assignment(claims(found, likeness));
    for (int p = 0; p < size(); ++p) {
        port_state& port = d_ports[p];
        const int i = sources[p];
        if (i >= found.size()) {
            port.source.reset();
            port.idle_blocks = std::min(port.idle_blocks + 1, long_ago);
            continue;
        }
        const bool same = is_same(found.ratings[i], likeness(p, i));
        Eigen::Index loudest = 0;
        found.channel.col(i).cwiseAbs().maxCoeff(&loudest);
        const double response = same || port.recently_used()
                                    ? found.weights.row(i).dot(port.channel)
                                    : found.channel(loudest, i);
        const double sign = std::copysign(1.0, response);
        port = { i, sign, sign * found.channel.col(i), 0, port.changed || !same };
    }
}

void port_map::reorder(const std::vector<int>& order)
{
    const std::vector<port_state> before = d_ports;
    for (int p = 0; p < size(); ++p) {
        d_ports[p] = before[order[p]];
        d_ports[p].changed |= order[p] != p && d_ports[p].source;
    }
}

bool port_map::take_change(int port) { return std::exchange(d_ports[port].changed, false); }

matrix port_map::gather(const matrix& rows) const
{
    matrix by_port = matrix::Zero(size(), rows.cols());
    for (int p = 0; p < size(); ++p) {
        if (const auto& source = d_ports[p].source) {
            by_port.row(p) = d_ports[p].sign * rows.row(*source);
        }
    }
    return by_port;
}

} // namespace gr::bca::real
