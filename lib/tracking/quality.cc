// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/quality.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// 9 dB locks. So does 3 dB, if the antennas' noise accounts for half of the disturbance.
constexpr double locking_disturbance = 0.125;
constexpr double noisy_locking_disturbance = 0.5;
// A lock holds for one more dB, so that it does not flicker.
constexpr double lock_hysteresis = 1.26;

// No single transmitter has a kurtosis above these; sums of several do. Dense QAM has -0.6, and
// a pulse with a roll-off of 0.2 brings it to -0.45.
constexpr double highest_symbol_kurtosis = -0.6;
constexpr double highest_shaped_kurtosis = -0.42;
// Four deviations of a measured kurtosis, times the root of the independent samples.
constexpr double kurtosis_slack = 2.2;

// Without a spare direction, a sum of parts is trusted after this many blocks, or in one this long.
constexpr int probation_blocks = 2;
constexpr double probation_samples = 6000;

double noise_share(const ensemble& state, int index)
{
    const track& source = state.tracks[index];
    return state.noise.has_spare()
               ? std::min(state.noise.output_noise(state.rows, index) / source.power, source.floor)
               : source.floor;
}

//! Whether the output's kurtosis fits one transmitter with this share of the power.
bool could_be_single(const track& source, double signal, double count)
{
    const double highest = source.white ? highest_symbol_kurtosis : highest_shaped_kurtosis;
    return source.kurtosis <
           highest * signal * signal + kurtosis_slack * std::sqrt(source.colour / count);
}

//! Whether the tracks account for everything on the air. A spare direction at the noise level
//! proves it. Without one, a further transmitter would tie the outputs together, which shows
//! within a few blocks.
bool accounted_for(const ensemble& state, double count)
{
    const auto tied = [](const track& source) {
        return !source.model.decided() && (source.correlated || source.entanglement > 0);
    };
    return state.noise.has_spare() ||
           (state.size() > 1 &&
            (state.blocks_followed >= probation_blocks || count >= probation_samples) &&
            std::none_of(state.tracks.begin(), state.tracks.end(), tied));
}

double summed_disturbance(const track& source, double noise, double count)
{
    const double signal = 1 - noise - source.leak - source.entanglement;
    return could_be_single(source, signal, count) && signal > 1 / unknown_disturbance
               ? 1 / signal - 1
               : unknown_disturbance;
}

} // namespace

bool within_lock(double disturbance, bool was_locked)
{
    return disturbance < locking_disturbance * (was_locked ? lock_hysteresis : 1);
}

void rate(ensemble& state, int index, double count)
{
    track& source = state.tracks[index];
    if (!source.evident) {
        source.disturbance = unknown_disturbance;
        source.locked = false;
        return;
    }
    source.disturbance = source.reading.disturbance;
    if (source.model.recognised() && source.reading.holds) {
        // Two constellations can add up to a third, but not with its points equally likely.
        if (source.model.multilevel()) {
            const bool single = could_be_single(source, 1 / (1 + source.disturbance), count);
            source.disturbance = std::max(source.disturbance, single ? source.entanglement : 1);
        }
        source.locked = within_lock(source.disturbance, source.locked);
        return;
    }
    if (source.attested) {
        source.disturbance = std::min(source.disturbance, *source.attested);
        source.locked = within_lock(source.disturbance, source.locked);
        return;
    }
    const double noise = noise_share(state, index);
    if (accounted_for(state, count)) {
        source.disturbance = std::min(source.disturbance, summed_disturbance(source, noise, count));
    }
    const bool only_noisy =
        state.noise.has_spare() && 2 * noise * (1 + source.disturbance) > source.disturbance &&
        source.disturbance < noisy_locking_disturbance * (source.locked ? lock_hysteresis : 1);
    source.locked = only_noisy || within_lock(source.disturbance, source.locked);
}

} // namespace gr::bca
