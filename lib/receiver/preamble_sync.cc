// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/preamble_sync.h"

#include "receiver/preamble.h"

#include <algorithm>
#include <utility>

namespace gr::bca {
namespace {

//! A quarter turn of offset QPSK swaps its rails, so each late one then pairs with the next early.
sample restaggered(sample earlier, sample later) { return { earlier.imag(), -later.real() }; }

} // namespace

preamble_sync::preamble_sync(const preamble_list& preambles) : d_preambles(preambles)
{
    for (const auto& preamble : preambles) {
        d_longest = std::max(d_longest, static_cast<Index>(preamble.size()));
    }
}

void preamble_sync::add(demodulated_block block)
{
    if (!block.follows_on) {
        end_transmission();
    }
    const auto turn = sample(std::polar(1.0, d_turn));
    const bool restagger = d_restaggered && block.staggered;
    for (const sample symbol : block.symbols) {
        d_symbols.push_back(turn * (restagger ? restaggered(d_last, symbol) : symbol));
        d_last = symbol;
    }
    block.input_offset -= restagger ? 0.5 / block.symbol_rate : 0;
    d_age += block.symbols.size();
    d_blocks.push_back(block);
    search(block);
}

void preamble_sync::end_transmission()
{
    d_searched = static_cast<Index>(d_symbols.size());
    d_age = 0;
    d_upright = false;
}

void preamble_sync::search(const demodulated_block& latest)
{
    const auto size = static_cast<Index>(d_symbols.size());
    if (d_longest == 1) {
        d_searched = size;
    }
    while (d_searched + d_longest <= size) {
        const auto symbols = waveform::Map(d_symbols.data() + d_searched, size - d_searched);
        Index step = 1;
        for (int k = 0; k < static_cast<int>(d_preambles.size()) && step == 1; ++k) {
            const bool possible = !d_preambles[k].empty() && (!d_upright || d_identity == k);
            if (possible && try_preamble(k, symbols, latest)) {
                step = static_cast<Index>(d_preambles[k].size());
            }
        }
        d_searched += step;
    }
}

//! At d_searched, which is where the symbols start.
bool preamble_sync::try_preamble(int index,
                                 const waveform_view& symbols,
                                 const demodulated_block& latest)
{
    const auto length = static_cast<Index>(d_preambles[index].size());
    const auto preamble = waveform::Map(d_preambles[index].data(), length);
    auto turn = match_preamble(symbols.head(length), preamble, *latest.points, latest.variance);
    bool restagger = false;
    if (!turn && latest.staggered && !d_upright && !d_restaggered && d_searched > 0) {
        const waveform other = waveform::Map(symbols.data() - 1, length)
                                   .binaryExpr(symbols.head(length), &restaggered);
        turn = match_preamble(other, preamble, *latest.points, latest.variance);
        restagger = true;
    }
    if (!turn) {
        return false;
    }
    // The first preamble tells the turn of what came before it too. A later one mends a slip.
    const Index first = std::max<Index>(static_cast<Index>(d_symbols.size() - d_age), 0);
    correct(d_upright ? d_searched : first, *turn, restagger);
    d_identity = index;
    d_upright = true;

    auto offset = static_cast<std::size_t>(d_searched);
    for (symbol_block& block : d_blocks) {
        if (offset < block.symbols.size()) {
            block.preambles.push_back(offset);
            break;
        }
        offset -= block.symbols.size();
    }
    return true;
}

void preamble_sync::correct(Index from, double turn, bool restagger)
{
    auto symbols =
        waveform::Map(d_symbols.data() + from, static_cast<Index>(d_symbols.size()) - from);
    if (restagger) {
        sample earlier;
        for (sample& symbol : symbols) {
            symbol = restaggered(std::exchange(earlier, symbol), symbol);
        }
        Index start = 0;
        for (symbol_block& block : d_blocks) {
            block.input_offset -= start >= from ? 0.5 / block.symbol_rate : 0;
            start += static_cast<Index>(block.symbols.size());
        }
        d_restaggered = true;
    }
    symbols *= sample(std::polar(1.0, turn));
    d_turn = std::remainder(d_turn + turn, two_pi);
}

std::optional<symbol_block> preamble_sync::take()
{
    const auto count = d_blocks.empty() ? 0 : static_cast<Index>(d_blocks.front().symbols.size());
    if (count == 0 || count > d_searched) {
        return std::nullopt;
    }
    symbol_block block = std::move(d_blocks.front());
    d_blocks.pop_front();
    std::copy_n(d_symbols.begin(), count, block.symbols.begin());
    d_symbols.erase(d_symbols.begin(), d_symbols.begin() + count);
    d_searched -= count;
    return block;
}

void preamble_sync::limit(std::size_t symbols)
{
    while (d_symbols.size() > symbols && take() && !d_blocks.empty()) {
        d_blocks.front().follows_on = false;
    }
}

} // namespace gr::bca
