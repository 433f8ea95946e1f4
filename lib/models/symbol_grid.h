// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/modem_state.h"

namespace gr::bca {

//! The matched filter's output at the symbols' peaks.
struct matched_symbols {
    waveform on_time;
    waveform late; //!< half a symbol later if the modulation is staggered; otherwise empty
};

//! Where the symbols lie in a stretch of samples. It leads from the samples to them, and back.
class symbol_grid
{
public:
    symbol_grid(const modem_state& state, std::int64_t start, Index length);

    matched_symbols match(const waveform& baseband) const;
    waveform modulate(waveform symbols) const;

    kernels::symbol_times peaks{};
    std::int64_t first_symbol = 0;
    double middle;    //!< in the stream's time
    Index edge = 0;   //!< symbols at each end that lack part of their pulse
    Index margin = 0; //!< the same in samples
    Index inside;     //!< samples between the margins

private:
    kernels::symbol_times late_peaks() const;
    waveform turned(const waveform& symbols, double sign) const;

    std::shared_ptr<const pulse_shape> d_pulse;
    bool d_staggered;
    double d_symbol_turn;
    Index d_length;
};

} // namespace gr::bca
