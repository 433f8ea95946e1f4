// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"
#include "kernels/symbols.h"

#include <vector>

namespace gr::bca {

//! A root-raised-cosine or rectangular pulse, which gives symbols of unit power a signal of it.
class pulse_shape
{
public:
    //! The roll-off that stands for a rectangular pulse.
    static constexpr double rectangular = -1;

    //! `period` is in samples. The tails that are cut off hold less than `tail` of the energy.
    pulse_shape(double period, double rolloff, double tail);

    //! Symbols to each side of the peak that such a pulse covers.
    static int span_for(double rolloff, double tail);

    //! Whether one for this tail would be hardly longer or finer.
    bool suffices_for(double tail) const;

    double rolloff() const { return d_rolloff; }
    int span() const { return d_span; }

    //! The matched filter's output at each of these peaks, which lie within a period of z.
    waveform match(const waveform_view& z, kernels::symbol_times peaks) const;
    //! The first `length` samples of the sum of the symbols' pulses.
    waveform
    modulate(const waveform_view& symbols, kernels::symbol_times peaks, Index length) const;

private:
    kernels::polyphase_pulse table() const { return { d_table.data(), d_phases, d_taps }; }

    double d_rolloff;
    int d_span;
    int d_reach;   //!< samples before the peak
    int d_padding; //!< samples by which a pulse can overhang either end
    int d_taps;
    int d_phases;
    double d_timing_steps;
    Eigen::ArrayXf d_table;
};

} // namespace gr::bca
