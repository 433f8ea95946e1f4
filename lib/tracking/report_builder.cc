// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/report_builder.h"

#include <utility>

namespace gr::bca {
namespace {

// What floats can hold.
constexpr double highest_sinr_db = 110;
// An output carries a transmitter once that is twice as strong as all else, and for 1 dB less.
constexpr double lock_db = 3;
constexpr double hysteresis_db = 1;

} // namespace

void report_builder::add(const port_map& ports, const std::vector<rating>& ratings, Index samples)
{
    for (int port = 0; port < ports.size(); ++port) {
        const auto index = ports.transmitter_on(port);
        const rating rated = index ? ratings[*index] : rating{};
        const double inverse_sinr = rated.inverse_sinr >= 0
                                        ? std::min(rated.inverse_sinr, unknown_inverse_sinr)
                                        : unknown_inverse_sinr;
        const double energy = static_cast<double>(samples) * rated.power;
        d_totals[port].energy += energy;
        d_totals[port].unwanted += energy * inverse_sinr / (1 + inverse_sinr);
        d_totals[port].single = rated.single;
    }
    d_samples += samples;
}

block_report& report_builder::finish(port_map& ports)
{
    d_report.length = std::exchange(d_samples, 0);
    for (int port = 0; port < ports.size(); ++port) {
        const total sum = std::exchange(d_totals[port], {});
        port_report& report = d_report.ports[port];
        const double sinr = sum.energy / (sum.unwanted + 1e-300) - 1;
        report.sinr_db =
            std::clamp(10 * std::log10(std::max(sinr, 1e-30)), lowest_sinr_db, highest_sinr_db);
        report.active = ports.transmitter_on(port).has_value();
        report.sinr_db = report.active ? report.sinr_db : lowest_sinr_db;
        report.locked =
            sum.single && report.sinr_db > lock_db - (report.locked ? hysteresis_db : 0);
        report.new_source = ports.take_news(port);
    }
    return d_report;
}

} // namespace gr::bca
