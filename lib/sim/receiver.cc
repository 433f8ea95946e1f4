// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/receiver.h"

#include <algorithm>

namespace gr::bca::sim {

receiver::receiver(const scene& description, int antenna)
    : d_faults(description.impairments),
      d_tuner(d_faults.tuners.empty() ? tuner{} : d_faults.tuners[antenna]),
      d_oscillator(d_tuner.frequency_offset,
                   0,
                   d_tuner.linewidth,
                   random_stream(description.seed, purpose::TUNER, antenna)),
      d_dc(d_faults.dc * random_stream(description.seed, purpose::DC, antenna).phasor()),
      d_noise(description.seed, purpose::NOISE, antenna),
      d_impulse_times(description.seed, purpose::IMPULSES),
      d_impulse_values(description.seed, purpose::IMPULSES, antenna + 1)
{
}

void receiver::impair(sample* samples, std::size_t length, double noise_power)
{
    d_noise.add_noise(samples, length, noise_power);
    if (!d_faults.tuners.empty())
        tune(samples, length);
    if (d_faults.dc > 0)
        add_dc(samples, length);
    if (d_faults.impulse_rate > 0)
        add_impulses(samples, length);
    if (d_faults.full_scale > 0)
        for (std::size_t n = 0; n < length; ++n)
            samples[n] = { convert(samples[n].real()), convert(samples[n].imag()) };
    d_position += length;
}

void receiver::tune(sample* samples, std::size_t length)
{
    d_oscillator.mix(samples, length);
    const auto i_gain = static_cast<float>(amplitude_from_db(d_tuner.gain_db));
    const sample q_gain(
        std::polar(amplitude_from_db(d_tuner.gain_db + d_tuner.iq_gain_db), d_tuner.iq_phase));
    for (std::size_t n = 0; n < length; ++n)
        samples[n] = { i_gain * samples[n].real(), times(q_gain, samples[n]).imag() };
}

void receiver::add_dc(sample* samples, std::size_t length)
{
    for (std::size_t n = 0; n < length; ++n) {
        if (d_position + n < d_faults.dc_start)
            continue;
        const auto age = static_cast<double>(d_position + n - d_faults.dc_start);
        const double share =
            d_faults.dc_settling > 0 ? -std::expm1(-age / d_faults.dc_settling) : 1;
        samples[n] += static_cast<float>(share) * d_dc;
    }
}

void receiver::add_impulses(sample* samples, std::size_t length)
{
    const double amplitude = amplitude_from_db(d_faults.impulse_power_db);
    for (std::size_t n = 0; n < length; ++n)
        if (d_impulse_times.uniform() < d_faults.impulse_rate)
            samples[n] += sample(amplitude * d_impulse_values.complex_normal());
}

float receiver::convert(float rail) const
{
    const double limit = d_faults.full_scale;
    if (d_faults.bits == 0)
        return static_cast<float>(std::clamp<double>(rail, -limit, limit));
    // Levels lie midway between the steps, so that rounding adds no DC.
    const double step = std::ldexp(2 * limit, -d_faults.bits);
    const double level = (std::floor(rail / step) + 0.5) * step;
    return static_cast<float>(std::clamp(level, step / 2 - limit, limit - step / 2));
}

} // namespace gr::bca::sim
