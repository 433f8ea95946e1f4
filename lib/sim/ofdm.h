// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/symbols.h"

namespace gr::bca::sim {

//! Sums the subcarriers at each sample's own time, so that any real rate is exact.
class ofdm_modulator
{
public:
    //! The stream starts about this share of the way into an OFDM symbol.
    ofdm_modulator(const ofdm_layout& layout, double oversampling, double clock_phase);
    sample next(symbol_source& symbols);

private:
    ofdm_layout d_layout;
    std::vector<sample> d_subcarriers; // highest first, with a zero at the centre
    double d_step;
    double d_clock; // from the start of the prefix, in samples of the transform
};

} // namespace gr::bca::sim
