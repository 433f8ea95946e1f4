// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/random.h"

namespace gr::bca::sim {

//! Syllables of resonant noise, and pauses, at the Nyquist rate and at unit power in the long run.
class speech
{
public:
    explicit speech(const random_stream& random) : d_random(random) {}
    sample next();

private:
    void begin_syllable();

    random_stream d_random;
    int d_length = 0;
    int d_age = 0;
    double d_level = 0;
    std::complex<double> d_formant;
    std::complex<double> d_voice;
};

} // namespace gr::bca::sim
