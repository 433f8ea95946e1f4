// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/separator_status.h"

#include <gnuradio/bca/receiver.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace gr::bca {
namespace {

// Lively on a display, and no load on the flowgraph.
constexpr double messages_per_second = 4;
// Where no `rx_rate` tag tells: a rate that most receivers offer.
constexpr double assumed_sample_rate = 2e6;

pmt::pmt_t to_pmt(const std::vector<std::complex<float>>& values)
{
    return pmt::init_c32vector(values.size(), values);
}

pmt::pmt_t to_pmt(const std::vector<float>& values)
{
    return pmt::init_f32vector(values.size(), values);
}

pmt::pmt_t to_pmt(const std::vector<double>& values)
{
    return pmt::init_f64vector(values.size(), values);
}

pmt::pmt_t to_pmt(const std::vector<bool>& values)
{
    auto vector = pmt::make_vector(values.size(), pmt::PMT_F);
    for (std::size_t k = 0; k < values.size(); ++k)
        pmt::vector_set(vector, k, pmt::from_bool(values[k]));
    return vector;
}

template <typename Field>
std::vector<Field> of_each_port(const block_report& report, Field port_report::*field)
{
    std::vector<Field> values;
    values.reserve(report.ports.size());
    for (const auto& port : report.ports)
        values.push_back(port.*field);
    return values;
}

} // namespace

void status_schedule::set_interval(std::int64_t samples)
{
    if (samples < 0)
        throw std::invalid_argument("status_interval must be 0 (automatic) or more samples, not " +
                                    std::to_string(samples));
    d_interval = samples;
}

bool status_schedule::is_due(const block_report& report, std::optional<double> sample_rate)
{
    std::bitset<max_inputs> locked;
    for (std::size_t k = 0; k < report.ports.size(); ++k)
        locked[k] = report.ports[k].locked;
    const bool lock_changed = std::exchange(d_locked, locked) != locked;

    const double interval = d_interval > 0
                                ? static_cast<double>(d_interval)
                                : sample_rate.value_or(assumed_sample_rate) / messages_per_second;
    const bool due = lock_changed || !d_samples_since_last ||
                     static_cast<double>(*d_samples_since_last) >= interval;
    d_samples_since_last = (due ? 0 : *d_samples_since_last) + report.length;
    return due;
}

std::vector<double> port_sinrs(const block_report& report)
{
    return of_each_port(report, &port_report::sinr_db);
}

std::vector<bool> port_locks(const block_report& report)
{
    return of_each_port(report, &port_report::locked);
}

template <typename Core>
pmt::pmt_t status_message(const Core& source, const block_report& report, std::uint64_t offset)
{
    auto status = pmt::make_dict();
    const auto add = [&](const char* key, const pmt::pmt_t& value) {
        status = pmt::dict_add(status, pmt::intern(key), value);
    };
    if constexpr (std::is_same_v<Core, separator<std::complex<float>>>) {
        const auto responses = pmt::make_vector(report.ports.size(), pmt::PMT_NIL);
        for (std::size_t k = 0; k < report.ports.size(); ++k)
            pmt::vector_set(responses, k, to_pmt(source.response(static_cast<int>(k))));
        add("responses", responses);
    }
    if constexpr (std::is_same_v<Core, receiver>)
        add("overloaded", pmt::from_bool(report.obstacle == obstacle::TOO_MANY_TRANSMITTERS));
    add("channel", to_pmt(source.channel()));
    add("separator", to_pmt(source.matrix()));
    add("delay", pmt::from_long(source.delay()));
    add("objective_value", pmt::from_double(report.objective_value));
    add("alpha", to_pmt(of_each_port(report, &port_report::alpha)));
    add("num_sources", pmt::from_long(report.num_sources));
    add("locked", to_pmt(port_locks(report)));
    add("sinr", to_pmt(port_sinrs(report)));
    add("offset", pmt::from_uint64(offset));
    return status;
}

template pmt::pmt_t
status_message(const separator<std::complex<float>>&, const block_report&, std::uint64_t);
template pmt::pmt_t status_message(const separator<float>&, const block_report&, std::uint64_t);
template pmt::pmt_t status_message(const receiver&, const block_report&, std::uint64_t);

} // namespace gr::bca
