// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/receiver.h>

#include "receiver/canceller.h"
#include "receiver/preamble.h"
#include "tracking/controller.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace gr::bca {
namespace {

// The search's work for each symbol grows with the length.
constexpr std::size_t longest_preamble = 4096;

//! Every transmitter has to be tracked, so that those without a port are nulled.
separator_settings with_all_ports(separator_settings settings)
{
    settings.num_outputs = settings.num_inputs;
    return settings;
}

void require(bool holds, const std::string& complaint)
{
    if (!holds) {
        throw std::invalid_argument(complaint);
    }
}

void validate_preamble(const preamble_list& preambles, std::size_t index)
{
    const std::vector<sample>& symbols = preambles[index];
    const std::string name = "preambles[" + std::to_string(index) + "]";
    const auto all = waveform::Map(symbols.data(), static_cast<Index>(symbols.size()));
    require(symbols.size() <= longest_preamble,
            name + " must have at most " + std::to_string(longest_preamble) + " symbols");
    require(std::isfinite(all.abs2().sum()) && all.abs2().sum() > 0,
            name + " must be finite, and not all zeros");
    const std::size_t shortest = shortest_preamble(symbols);
    require(symbols.size() >= shortest,
            name + " is too short: random data would hold its " + std::to_string(symbols.size()) +
                " symbols by chance. With as many different values it needs " +
                std::to_string(shortest));
    for (std::size_t k = 0; k < index; ++k) {
        const auto length = static_cast<Index>(std::min(symbols.size(), preambles[k].size()));
        const auto other = waveform::Map(preambles[k].data(), length);
        require(length == 0 || std::norm(inner(all.head(length), other)) <
                                   0.999 * energy(all.head(length)) * energy(other),
                name + " cannot be told from preambles[" + std::to_string(k) +
                    "]: they start alike but for a turn");
    }
}

} // namespace

void validate(const separator_settings& settings, const preamble_list& preambles)
{
    validate(with_all_ports(settings));
    require(settings.num_outputs >= 1 && settings.num_outputs <= max_inputs,
            "num_outputs must be from 1 to " + std::to_string(max_inputs) + ", not " +
                std::to_string(settings.num_outputs));
    require(settings.taps == 0 && !settings.bursts && settings.method == method::BCA,
            "taps must be 0, bursts false and method BCA for the receiver");
    require(preambles.size() <= static_cast<std::size_t>(settings.num_outputs),
            "preambles must have at most one entry for each output, not " +
                std::to_string(preambles.size()));
    for (std::size_t k = 0; k < preambles.size(); ++k) {
        if (!preambles[k].empty()) {
            validate_preamble(preambles, k);
        }
    }
}

class receiver::state
{
public:
    state(const separator_settings& chosen, const preamble_list& preambles)
        : settings(chosen), tracker(with_all_ports(chosen), /*symbols_wanted=*/true),
          ports(chosen.num_outputs, preambles), canceller(chosen, ports),
          d_linear(chosen.block_length, chosen.num_inputs)
    {
        for (auto column : d_linear.colwise()) {
            d_columns.push_back(column.data());
        }
    }

    const block_report& process(const sample* const* inputs, std::size_t available)
    {
        // On mixtures the tracker would search again and again, and in vain.
        const bool rests = frozen || canceller.replaces_tracker();
        if (std::exchange(d_tracker_rests, rests) != rests) {
            tracker.set_frozen(rests);
        }
        const block_report& tracked = tracker.process(inputs, d_columns.data(), available);
        const auto length = static_cast<Index>(tracked.length);
        const window antennas = tracker.last_inputs(length);
        // The demodulator takes a zero for a gap, and fills it from its decisions.
        weigh(d_linear.topRows(length), antennas.kept());
        for (Index at = 0; at < length; at += canceller::longest_step) {
            const Index count = std::min(length - at, canceller::longest_step);
            std::vector<linear_output> outputs;
            for (const int k : clearest_first(tracked)) {
                if (const transmitter* source = tracker.transmitter_on(k)) {
                    outputs.push_back(
                        { *source, d_linear.col(k).segment(at, count), tracked.ports[k].locked });
                }
            }
            canceller.add(antennas.part(antennas.start + at, antennas.start + at + count), outputs,
                          settings.refine && !frozen);
        }
        d_position += length;

        d_report = tracked;
        canceller.amend(d_report);
        d_report.ports.resize(settings.num_outputs);
        for (int port = 0; port < settings.num_outputs; ++port) {
            d_report.ports[port] = ports.take_report(port);
            const auto row = tracker_port(port);
            d_report.ports[port].alpha = row ? tracked.ports[*row].alpha : 0;
        }
        return d_report;
    }

    void reset()
    {
        canceller.flush();
        tracker.set_frozen(d_tracker_rests = frozen);
        tracker.reset();
        if (!frozen) {
            ports.restart(d_position);
            canceller = bca::canceller(settings, ports);
        }
    }

    template <typename Value>
    void change(Value separator_settings::*field, Value value)
    {
        separator_settings changed = settings;
        changed.*field = value;
        validate(changed, {});
        settings = changed;
        tracker.change_settings(with_all_ports(settings));
    }

    //! From a row for each of the tracker's ports, one for each of ours.
    bca::matrix by_port(const bca::matrix& rows) const
    {
        bca::matrix result = bca::matrix::Zero(settings.num_outputs, rows.cols());
        for (int port = 0; port < settings.num_outputs; ++port) {
            if (const auto row = tracker_port(port)) {
                result.row(port) = rows.row(*row);
            }
        }
        return result;
    }

    separator_settings settings;
    controller tracker;
    symbol_ports ports;
    bca::canceller canceller;
    bool frozen = false;

private:
    static std::vector<int> clearest_first(const block_report& report)
    {
        std::vector<int> order(report.ports.size());
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
            return report.ports[a].sinr_db > report.ports[b].sinr_db;
        });
        return order;
    }

    std::optional<int> tracker_port(int port) const
    {
        const int id = canceller.names().tracker_id(ports.id_on(port));
        for (int k = 0; k < settings.num_inputs; ++k) {
            const transmitter* source = tracker.transmitter_on(k);
            if (source != nullptr && source->id == id) {
                return k;
            }
        }
        return std::nullopt;
    }

    waveforms d_linear;
    std::vector<sample*> d_columns;
    block_report d_report;
    bool d_tracker_rests = false;
    std::int64_t d_position = 0;
};

namespace {

std::vector<sample> row_major(const bca::matrix& values)
{
    const auto rows = values.reshaped<Eigen::RowMajor>();
    return { rows.begin(), rows.end() };
}

} // namespace

receiver::receiver(const separator_settings& settings, const preamble_list& preambles)
{
    validate(settings, preambles);
    d_state = std::make_unique<state>(settings, preambles);
}

receiver::~receiver() = default;

const block_report& receiver::process(const sample_type* const* inputs, std::size_t available)
{
    return d_state->process(inputs, available);
}

void receiver::flush() { d_state->canceller.flush(); }

std::vector<symbol_block> receiver::take_symbols() { return d_state->ports.take_symbols(); }

void receiver::reset() { d_state->reset(); }

void receiver::shorten_memory()
{
    d_state->canceller.flush();
    d_state->tracker.shorten_memory();
}

void receiver::set_frozen(bool frozen) { d_state->frozen = frozen; }

void receiver::set_alpha(double alpha) { d_state->change(&separator_settings::alpha, alpha); }

void receiver::set_objective(bca::objective objective)
{
    d_state->change(&separator_settings::objective, objective);
}

void receiver::set_refine(bool refine) { d_state->change(&separator_settings::refine, refine); }

void receiver::set_port_order(const std::vector<int>& order)
{
    std::vector<int> ports(settings().num_outputs);
    std::iota(ports.begin(), ports.end(), 0);
    require(std::is_permutation(order.begin(), order.end(), ports.begin(), ports.end()),
            "port_order must name each port from 0 to " + std::to_string(ports.back()) + " once");
    d_state->ports.reorder(order);
}

const separator_settings& receiver::settings() const { return d_state->settings; }

std::vector<sample> receiver::matrix() const
{
    return row_major(d_state->by_port(d_state->tracker.weights()));
}

std::vector<sample> receiver::filters() const
{
    return row_major(d_state->by_port(d_state->tracker.filters()));
}

std::vector<sample> receiver::channel() const
{
    bca::matrix columns = d_state->by_port(d_state->tracker.channel().transpose()).transpose();
    for (int port = 0; port < settings().num_outputs; ++port) {
        for (const user& one : d_state->canceller.users()) {
            if (one.id != 0 && one.id == d_state->ports.id_on(port)) {
                columns.col(port) = one.signature;
            }
        }
    }
    return row_major(columns);
}

} // namespace gr::bca
