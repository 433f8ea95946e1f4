// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/oscillator.h"

namespace gr::bca::sim {

oscillator::oscillator(double frequency,
                       double drift,
                       double linewidth,
                       const random_stream& random)
    : d_step(std::polar(1.0, two_pi * frequency)), d_drift(two_pi * drift),
      d_deviation(std::sqrt(two_pi * linewidth)), d_slope(d_drift / 2), d_random(random)
{
}

void oscillator::mix(sample* samples, std::size_t length)
{
    if (d_step != 1.0)
        for (std::size_t n = 0; n < length; ++n) {
            samples[n] = times(samples[n], sample(d_carrier));
            d_carrier = times(d_carrier, d_step);
        }
    // Kept as an angle: a phasor turned by a turning phasor would soon lose its magnitude.
    if (d_drift != 0 || d_deviation != 0)
        for (std::size_t n = 0; n < length; ++n) {
            samples[n] = times(samples[n], std::polar(1.0F, static_cast<float>(d_wander)));
            d_wander = std::remainder(d_wander + d_slope + d_deviation * d_random.normal(), two_pi);
            d_slope += d_drift;
        }
}

} // namespace gr::bca::sim
