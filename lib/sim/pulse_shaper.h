// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/symbols.h"

#include <functional>

namespace gr::bca::sim {

struct pulse {
    std::function<double(double)> shape; //!< of the time from its peak, in symbols
    int half_span;                       //!< symbols on either side, beyond which it is zero
    bool stepped = false; //!< not interpolated, so that no sample falls between two symbols
};

//! The amplitude pulse of a linear modulation, or the frequency pulse of any other.
pulse pulse_of(const transmitter& source);

//! Samples a train of pulses at any real rate.
class pulse_shaper
{
public:
    pulse_shaper(const pulse& form, double samples_per_symbol, double clock_phase);
    sample next(symbol_source& symbols);

    //! When the first symbol drawn peaks, in symbols after the first sample.
    static double first_peak(const pulse& form, double clock_phase)
    {
        return 1 - form.half_span - clock_phase;
    }

private:
    int d_span;
    bool d_stepped;
    std::vector<float> d_table;   // for each fraction of a symbol, a weight for each recent symbol
    std::vector<sample> d_recent; // oldest first
    double d_step;
    double d_clock;
};

} // namespace gr::bca::sim
