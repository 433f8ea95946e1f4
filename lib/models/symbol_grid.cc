// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/symbol_grid.h"

#include <algorithm>
#include <tuple>

namespace gr::bca {

symbol_grid::symbol_grid(const modem_state& state, std::int64_t start, Index length)
    : middle(static_cast<double>(start) + static_cast<double>(length - 1) / 2),
      d_pulse(state.pulse), d_staggered(state.staggered), d_symbol_turn(state.symbol_turn),
      d_length(length)
{
    std::tie(peaks, first_symbol) = state.peaks(start, length);
    if (d_pulse) {
        edge = std::min<Index>(d_pulse->span(), peaks.count / 4);
        margin = static_cast<Index>(static_cast<double>(edge) * peaks.period) + 1;
    }
    inside = length - 2 * margin;
}

matched_symbols symbol_grid::match(const waveform& baseband) const
{
    if (!d_pulse) {
        return { baseband, {} };
    }
    waveform symbols = d_pulse->match(baseband, peaks);
    return { d_symbol_turn != 0 ? turned(symbols, -1) : std::move(symbols),
             d_staggered ? d_pulse->match(baseband, late_peaks()) : waveform() };
}

waveform symbol_grid::modulate(waveform symbols) const
{
    if (!d_pulse) {
        return symbols;
    }
    if (d_staggered) {
        const waveform early = symbols.real().cast<sample>();
        return d_pulse->modulate(early, peaks, d_length) +
               d_pulse->modulate(symbols - early, late_peaks(), d_length);
    }
    return d_pulse->modulate(d_symbol_turn != 0 ? turned(symbols, 1) : symbols, peaks, d_length);
}

kernels::symbol_times symbol_grid::late_peaks() const
{
    return { peaks.first + peaks.period / 2, peaks.period, peaks.count };
}

waveform symbol_grid::turned(const waveform& symbols, double sign) const
{
    const double step = sign * d_symbol_turn;
    return rotated(symbols, std::polar(1.0, step * static_cast<double>(first_symbol % 8)), step);
}

} // namespace gr::bca
