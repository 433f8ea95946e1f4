// SPDX-License-Identifier: GPL-3.0-or-later
#include "scan/transmitter.h"

#include "bearing/first_path.h"

namespace gr::bca::cli {
namespace {

//! At the lowest SINR that locks, a source still carries its symbols twice as surely.
constexpr double least_carriage = 0.1;
//! Runs whose rates differ by more were not all timed right.
constexpr double rate_tolerance = 0.01;

double locked_symbols(const capture::symbol_run& run)
{
    return run.locked_share * static_cast<double>(run.length);
}

//! The symbols of a run that lie within a use of a port.
capture::symbol_run part_within(capture::symbol_run run, const port_use& use)
{
    const auto symbols_before = [&](std::uint64_t position) {
        const double count =
            (static_cast<double>(position) - run.facts.input_offset) * run.facts.symbol_rate;
        return static_cast<std::uint64_t>(std::clamp(count, 0.0, static_cast<double>(run.length)));
    };
    const std::uint64_t skipped = symbols_before(use.whole.start);
    run.length = symbols_before(use.whole.end) - skipped;
    run.start += skipped;
    run.facts.input_offset += static_cast<double>(skipped) / run.facts.symbol_rate;
    return run;
}

//! The receiver has ports of its own. This finds the use of the separator's that carries a run.
std::optional<std::size_t> carrier_of(const channel_chain& chain, const symbol_place& symbols)
{
    std::optional<std::size_t> best;
    double most = 0;
    for (std::size_t k = 0; k < chain.uses().size(); ++k) {
        const capture::symbol_run shared = part_within(symbols.run, chain.uses()[k]);
        if (shared.length == 0) {
            continue;
        }
        const double sureness =
            carriage(chain.data_file(chain.uses()[k].port), *symbols.file, shared);
        const double carried = sureness * static_cast<double>(shared.length);
        if (sureness > least_carriage && carried > most) {
            best = k;
            most = carried;
        }
    }
    return best;
}

//! By their use.
std::multimap<std::size_t, symbol_place> sort_symbols(const channel_chain& chain)
{
    std::multimap<std::size_t, symbol_place> sorted;
    for (const capture::symbol_file* file : chain.symbols().ports()) {
        for (const capture::symbol_run& run : file->runs()) {
            if (const auto use = carrier_of(chain, { file, run })) {
                sorted.insert({ *use, { file, run } });
            }
        }
    }
    return sorted;
}

//! From the runs that agree with the longest. Any signal may pass for symbols in a few blocks.
void take_symbol_facts(transmitter& one)
{
    if (one.symbols.empty()) {
        return;
    }
    const capture::symbol_facts longest =
        std::max_element(one.symbols.begin(), one.symbols.end(), [](auto& a, auto& b) {
            return locked_symbols(a.run) < locked_symbols(b.run);
        })->run.facts;
    std::map<std::string, double> modulations;
    double samples = 0;
    double symbols = 0;
    double frequency = 0;
    for (const auto& [file, run] : one.symbols) {
        if (std::abs(run.facts.symbol_rate / longest.symbol_rate - 1) < rate_tolerance) {
            const double count = locked_symbols(run);
            const auto start = static_cast<std::uint64_t>(std::max(run.facts.input_offset, 0.0));
            modulations[run.facts.modulation] += count;
            symbols += count;
            samples += count / run.facts.symbol_rate;
            frequency += count * (one.chain->frequency_at(start) +
                                  run.facts.carrier * one.chain->sample_rate());
        }
    }
    const std::string commonest =
        std::max_element(modulations.begin(), modulations.end(), [](auto& a, auto& b) {
            return a.second < b.second;
        })->first;
    if (symbols == 0 || (2 * samples < one.heard.samples && commonest != one.heard.model())) {
        one.symbols.clear();
        return;
    }
    one.modulation = commonest;
    one.symbol_rate = symbols / samples * one.chain->sample_rate();
    one.heard.frequency = frequency / symbols;
}

transmitter describe(const survey::emission& heard,
                     const channel_chain& chain,
                     const std::multimap<std::size_t, symbol_place>& symbols)
{
    transmitter one{ &chain, heard, {}, heard.model(), {}, {}, 0 };
    capture::transmission all;
    for (const std::size_t use : heard.parts) {
        for (const capture::transmission& piece : chain.uses()[use].transmissions) {
            all += piece;
        }
        for (auto [next, end] = symbols.equal_range(use); next != end; ++next) {
            one.symbols.push_back(next->second);
        }
    }
    one.sinr_db = all.sinr_db();
    std::sort(one.symbols.begin(), one.symbols.end(),
              [](auto& a, auto& b) { return a.run.facts.input_offset < b.run.facts.input_offset; });
    take_symbol_facts(one);
    return one;
}

} // namespace

std::vector<transmitter> list_transmitters(const std::deque<channel_chain>& chains,
                                           const bearing::geometry& array)
{
    std::vector<survey::emission> transmissions;
    std::vector<std::multimap<std::size_t, symbol_place>> symbols;
    for (std::size_t channel = 0; channel < chains.size(); ++channel) {
        const std::vector<port_use>& uses = chains[channel].uses();
        for (std::size_t use = 0; use < uses.size(); ++use) {
            survey::emission& added = transmissions.emplace_back(uses[use].heard);
            added.channel = channel;
            added.parts = { use };
        }
        symbols.push_back(sort_symbols(chains[channel]));
    }
    std::vector<transmitter> all;
    for (const survey::emission& heard : survey::find_transmitters(std::move(transmissions))) {
        transmitter& one =
            all.emplace_back(describe(heard, chains[heard.channel], symbols[heard.channel]));
        if (!array.empty()) {
            one.bearing = bearing::first_path(heard.paths, array, heard.frequency);
        }
    }
    std::stable_sort(all.begin(), all.end(), [](const transmitter& a, const transmitter& b) {
        return a.heard.frequency < b.heard.frequency;
    });
    return all;
}

} // namespace gr::bca::cli
