// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/oscillator.h"

#include <gnuradio/bca/scene.h>

namespace gr::bca::sim {

//! The noise and the faults of one antenna's receiver.
class receiver
{
public:
    receiver(const scene& description, int antenna);
    void impair(sample* samples, std::size_t length, double noise_power);

private:
    void tune(sample* samples, std::size_t length);
    void add_dc(sample* samples, std::size_t length);
    void add_impulses(sample* samples, std::size_t length);
    float convert(float rail) const;

    impairments d_faults;
    tuner d_tuner;
    oscillator d_oscillator;
    sample d_dc;
    std::uint64_t d_position = 0;
    random_stream d_noise;
    random_stream d_impulse_times; // the same at every antenna
    random_stream d_impulse_values;
};

} // namespace gr::bca::sim
