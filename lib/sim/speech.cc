// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/speech.h"

namespace gr::bca::sim {
namespace {

//! 0.2 s of a voice 3 kHz wide.
constexpr double mean_syllable = 600;
constexpr double pause_share = 0.3;
//! Puts the formant 19 dB above the weakest part of the band.
constexpr double pole_radius = 0.8;
//! The mean squares of a half sine and of a level from 0.5 to 1.5, outside the pauses.
constexpr double raw_power = 0.5 * (13.0 / 12) * (1 - pause_share);

} // namespace

sample speech::next()
{
    if (d_age == d_length)
        begin_syllable();
    d_voice = times(d_voice, d_formant) +
              std::sqrt(1 - pole_radius * pole_radius) * d_random.complex_normal();
    return sample(d_level * std::sin(M_PI * ++d_age / d_length) * d_voice);
}

void speech::begin_syllable()
{
    d_age = 0;
    d_length = static_cast<int>(mean_syllable * (0.5 + d_random.uniform()));
    const bool pause = d_random.uniform() < pause_share;
    d_level = pause ? 0 : (0.5 + d_random.uniform()) / std::sqrt(raw_power);
    d_formant = pole_radius * d_random.phasor();
}

} // namespace gr::bca::sim
