// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/amplifier.h"

#include "sim/modulator.h"

#include <algorithm>

namespace gr::bca::sim {
namespace {

//! Finds the output's power within 1 %, or some 10 % for SSB's slow syllables.
constexpr std::size_t calibration_length = 1 << 17;
//! Slower signals have the same envelope as at this rate, which visits every part of a symbol.
constexpr double calibration_samples_per_symbol = 4.1;

} // namespace

amplifier::amplifier(const scene& description, int index)
    : d_drive(std::pow(10.0, -description.transmitters[index].backoff_db / 10))
{
    if (d_drive == 0)
        return;
    scene hurried = description;
    double& period = hurried.transmitters[index].samples_per_symbol;
    period = std::min(period, calibration_samples_per_symbol);
    std::vector<sample> trial(calibration_length);
    modulator(hurried, index).generate(trial.data(), trial.size());
    amplify(trial.data(), trial.size());
    double energy = 0;
    for (const sample value : trial)
        energy += std::norm(value);
    d_gain = std::sqrt(calibration_length / energy);
}

void amplifier::amplify(sample* samples, std::size_t length) const
{
    if (d_drive == 0)
        return;
    for (std::size_t n = 0; n < length; ++n) {
        const double load = d_drive * std::norm(samples[n]);
        samples[n] *= static_cast<float>(d_gain / std::sqrt(std::sqrt(1 + load * load)));
    }
}

} // namespace gr::bca::sim
