// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/symbol_ports.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::bca {
namespace {

// Symbols that wait for a preamble: the longest frame of DVB-S2 has 33282.
constexpr std::size_t patience = 1 << 16;

} // namespace

symbol_ports::symbol_ports(int ports, preamble_list preambles)
    : d_preambles(std::move(preambles)), d_ports(ports)
{
    for (int k = 0; k < static_cast<int>(d_preambles.size()); ++k) {
        if (!d_preambles[k].empty()) {
            d_ports[k].preamble = k;
        }
    }
}

void symbol_ports::add(const std::vector<output>& outputs)
{
    std::vector<int> heard;
    for (auto& [id, from] : d_sources) {
        const auto is_it = [wanted = id](const output& one) { return one.id == wanted; };
        if (from.on_air && std::none_of(outputs.begin(), outputs.end(), is_it)) {
            demodulate(from, true);
            heard.push_back(id);
        }
    }
    for (const output& one : outputs) {
        source& from = d_sources.try_emplace(one.id, d_preambles).first->second;
        from.stream.append(one.samples, one.start, one.model, one.locked);
        from.unseen_noise = one.unseen_noise;
        demodulate(from, one.ends);
        heard.push_back(one.id);
    }
    // Those known by a preamble first, since the others wait while such a port is vacant.
    std::stable_partition(heard.begin(), heard.end(),
                          [&](int id) { return d_sources.at(id).sync.identity().has_value(); });
    for (const int id : heard) {
        deliver(id, d_sources.at(id));
    }
    for (auto one = d_sources.begin(); one != d_sources.end();) {
        const auto holds = [&](const port_state& port) { return port.id == one->first; };
        const bool kept = one->second.on_air || std::any_of(d_ports.begin(), d_ports.end(), holds);
        one = kept ? std::next(one) : d_sources.erase(one);
    }
}

void symbol_ports::demodulate(source& from, bool ends)
{
    for (demodulated_block& block : from.stream.take(ends)) {
        block.input_offset += static_cast<double>(d_origin);
        block.sinr_db -= 10 * std::log10(1 + from.unseen_noise / block.variance);
        from.sync.add(std::move(block));
        from.has_symbols = true;
    }
    from.on_air = !ends;
    if (ends) {
        from.sync.end_transmission();
    }
}

void symbol_ports::deliver(int id, source& from)
{
    const std::optional<int> chosen = from.has_symbols ? choose_port(id, from) : std::nullopt;
    from.has_symbols = from.has_symbols && from.on_air;
    if (!chosen) {
        from.sync.limit(from.on_air && !d_preambles.empty() ? patience : 0);
        return;
    }
    port_state& port = d_ports[*chosen];
    if (port.id != id) {
        for (port_state& other : d_ports) {
            other.id = other.id == id ? 0 : other.id;
        }
        port.id = id;
        port.news = true;
    }
    while (auto block = from.sync.take()) {
        block->port = *chosen;
        block->new_source = std::exchange(port.news, false);
        block->follows_on = block->follows_on && !block->new_source;
        port.last_used = ++d_blocks_given;
        port.report.sinr_db = block->sinr_db;
        port.report.locked = block->locked;
        port.report.new_source = port.report.new_source || block->new_source;
        d_symbols.push_back(std::move(*block));
    }
}

bool symbol_ports::is_vacant(const port_state& port) const
{
    return port.id == 0 || !d_sources.at(port.id).has_symbols;
}

//! Nothing while its symbols have to wait.
std::optional<int> symbol_ports::choose_port(int id, const source& from) const
{
    const std::optional<int> identity = from.sync.identity();
    const bool may_wait = from.on_air && !from.sync.is_upright() && from.sync.age() < patience;
    std::optional<int> best;
    bool awaited = false;
    for (int k = 0; k < static_cast<int>(d_ports.size()); ++k) {
        const port_state& port = d_ports[k];
        if (port.id != id && !is_vacant(port)) {
            continue;
        }
        if (port.preamble && port.preamble == identity) {
            return may_wait ? std::nullopt : std::optional(k);
        }
        awaited = awaited || port.preamble;
        // Its own port, or else the one that has been idle longest.
        if (!port.preamble &&
            (!best || port.id == id ||
             (d_ports[*best].id != id && port.last_used < d_ports[*best].last_used))) {
            best = k;
        }
    }
    const bool settled = best && d_ports[*best].id == id;
    return awaited && may_wait && !settled ? std::nullopt : best;
}

void symbol_ports::restart(std::int64_t origin)
{
    d_sources.clear();
    d_origin = origin;
    for (port_state& port : d_ports) {
        port = { port.preamble, 0, 0, false, {} };
    }
}

void symbol_ports::reorder(const std::vector<int>& order)
{
    const std::vector<port_state> before = d_ports;
    for (int k = 0; k < static_cast<int>(d_ports.size()); ++k) {
        d_ports[k] = before[order[k]];
        d_ports[k].news = d_ports[k].news || order[k] != k;
    }
}

std::vector<symbol_block> symbol_ports::take_symbols() { return std::exchange(d_symbols, {}); }

int symbol_ports::id_on(int port) const { return is_vacant(d_ports[port]) ? 0 : d_ports[port].id; }

port_report symbol_ports::take_report(int port)
{
    port_report& latest = d_ports[port].report;
    port_report report = id_on(port) != 0 ? latest : port_report{};
    report.active = id_on(port) != 0;
    report.new_source = std::exchange(latest.new_source, false);
    return report;
}

} // namespace gr::bca
