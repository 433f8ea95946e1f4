// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/random.h"

#include <vector>

namespace gr::bca::sim {

//! A row-major matrix of Gaussian gains of unit mean power, with a bounded condition number.
std::vector<sample>
rayleigh_matrix(int rows, int columns, double max_condition, random_stream& random);

//! One gain that fades as in Clarke's model: a sum of waves from random angles.
class fading_gain
{
public:
    //! The gain is `initial` at time 0, and wanders off to a Rayleigh gain of unit mean power.
    fading_gain(sample initial, double doppler, random_stream& random);
    sample at(double time) const;

private:
    struct wave {
        std::complex<double> amplitude;
        double frequency; // radians a sample
    };
    std::vector<wave> d_waves;
};

} // namespace gr::bca::sim
