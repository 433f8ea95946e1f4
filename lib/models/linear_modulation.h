// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/demodulator.h"
#include "models/symbol_clock.h"

#include <optional>

namespace gr::bca {

//! QAM, PSK and APSK at any rate: it decides the symbols and modulates them again.
class linear_modulation final : public signal_model
{
public:
    explicit linear_modulation(modem_state state) : d_state(std::move(state)) {}

    //! Finds the phases anew if they have jumped. The result holds the updated model.
    demodulation receive(const waveform_view& z, std::int64_t start) const;
    const modem_state& state() const { return d_state; }

    cleaned_signal clean(const waveform_view& z, std::int64_t start) const override;
    std::string name() const override;
    double tolerable_echo() const override;
    bool is_staggered() const override { return d_state.staggered; }
    model_ptr turned(double phase) const override;
    model_ptr with_other_pulse(double factor) const override;
    model_ptr with_other_carrier(int direction) const override;
    model_ptr strongest_term() const override;
    bool fits_simpler_signals(const waveform_view& z, std::int64_t start) const override;
    double edge_blur(const waveform_view& z, std::int64_t start) const override;
    double rounding_noise() const override;
    Index shortest_window() const override;

private:
    modem_state d_state;
};

//! The next carrier up or down on which the symbols are the same points.
modem_state alias(modem_state state, int direction);

//! The model that knows only this clock.
model_ptr fit_clock(const waveform_view& z, std::int64_t start, symbol_clock clock);

//! Finds the pulse, the constellation and the carrier. No clock means one sample a symbol.
cleaned_signal fit_linear_modulation(const waveform_view& z,
                                     std::int64_t start,
                                     std::optional<symbol_clock> clock);

cleaned_signal fit_offset_qpsk(const waveform_view& z, std::int64_t start, symbol_clock clock);

//! Offset QPSK with rectangular pulses, whose square has no lines. It looks like QPSK at twice its
//! rate, which is this clock's.
cleaned_signal fit_rails_in_turn(const waveform_view& z, std::int64_t start, symbol_clock clock);

} // namespace gr::bca
