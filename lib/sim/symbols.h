// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/speech.h"

#include <gnuradio/bca/scene.h>

namespace gr::bca::sim {

//! One transmitter's random symbols, or the samples of its message, at unit power.
class symbol_source
{
public:
    symbol_source(const scene& description, int index);
    sample next();

private:
    //! A point of the unit square, which chooses the symbol.
    std::complex<double> draw();
    double draw_from_copula();

    modulation d_kind;
    std::vector<sample> d_points;
    int d_rows = 1; // of a square constellation, whose rails are drawn apart
    double d_correlation;
    int d_index;
    int d_num_transmitters;
    random_stream d_own;
    random_stream d_shared; // every transmitter draws the same numbers from its copy
    speech d_speech;
    bool d_odd = false; // of the last symbol of pi/4-QPSK
};

} // namespace gr::bca::sim
