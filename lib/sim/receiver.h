// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/random.h"

#include <gnuradio/bca/scene.h>

namespace gr::bca::sim {

//! The noise and the faults of one antenna's receiver.
class receiver
{
public:
    receiver(const scene& description, int antenna);
    void impair(sample* samples, std::size_t length, double noise_power);

private:
    void add_impulses(sample* samples, std::size_t length);
    float convert(float rail) const;

    impairments d_faults;
    sample d_dc;
    random_stream d_noise;
    random_stream d_impulse_times; // the same at every antenna
    random_stream d_impulse_values;
};

} // namespace gr::bca::sim
