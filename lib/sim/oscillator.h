// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/random.h"

namespace gr::bca::sim {

//! A carrier that starts at phase 0. Its frequency may drift, and its phase walk at random.
class oscillator
{
public:
    oscillator(double frequency, double drift, double linewidth, const random_stream& random);
    void mix(sample* samples, std::size_t length);

private:
    std::complex<double> d_carrier = 1;
    std::complex<double> d_step;
    double d_drift;     // radians a sample, each sample
    double d_deviation; // of the phase noise's steps
    double d_slope;     // the turn that the drift adds at the next step
    double d_wander = 0;
    random_stream d_random;
};

} // namespace gr::bca::sim
