// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/quality.h"

#include "tracking/appraisal.h"
#include "tracking/purity.h"

#include <algorithm>

namespace gr::bca {
namespace {

// 9 dB locks. So does 3 dB, if the antennas' noise accounts for half of the disturbance.
constexpr double locking_disturbance = 0.125;
constexpr double noisy_locking_disturbance = 0.5;
// A lock holds for one more dB, so that it does not flicker.
constexpr double lock_hysteresis = 1.26;

// Without a spare direction, hints of a crowd need this many samples to show; more
// where an output could well be a sum.
constexpr double probation_samples = 5000;
constexpr double long_probation_samples = 16000;
// They come and go with chance, so each counts for this many blocks.
constexpr int suspicion_blocks = 16;

//! What all outputs together say.
struct air {
    bool spare;         //!< a direction holds only noise
    bool crowded;       //!< none does, and some output is not separated
    bool accounted_for; //!< every transmitter has a track
};

double noise_share(const ensemble& state, int index)
{
    const track& source = state.tracks[index];
    if (source.model.decided()) {
        return source.reading.disturbance / (1 + source.reading.disturbance);
    }
    return state.noise.has_spare()
               ? std::min(state.noise.output_noise(state.rows, index) / source.power, source.floor)
               : source.floor;
}

//! Whether the tracks account for everything on the air. A spare direction proves it.
bool all_accounted_for(ensemble& state, double count)
{
    if (state.noise.has_spare()) {
        return true;
    }
    const double heard = static_cast<double>(state.blocks_followed + 1) * count;
    if (heard < probation_samples) {
        return false;
    }
    bool on_probation = false;
    for (const track& source : state.tracks) {
        on_probation = on_probation ||
                       (heard < long_probation_samples && could_be_sum(source, 1 - source.noise));
        if (hints_at_crowd(source, 1 - source.noise, count)) {
            state.suspect_until = state.blocks_followed + suspicion_blocks;
        }
    }
    return state.size() > 1 && !on_probation && state.blocks_followed >= state.suspect_until;
}

//! What the output's model shows, unless the model may have been fitted to a mixture.
double read_disturbance(const track& source, air around, double count)
{
    const double disturbance = source.reading.disturbance;
    // Two levels, or one modulus, bound the disturbance of any signal.
    if (source.reading.cumulants ||
        (source.model.grid() != nullptr && !source.model.multilevel())) {
        return disturbance;
    }
    // Two constellations can add up to a third, but not with its points equally likely.
    if (!could_be_single(source, 1 / (1 + disturbance), count)) {
        return std::max(disturbance, 1.0);
    }
    // In a crowd a row can even build 16-QAM, from one QPSK signal and half of another. Outputs
    // that share that half are correlated by 0.2, and by 0.4 with a third that carries it.
    constexpr double two_qpsk_disturbance = 0.25;
    constexpr double shared_half_leak = 0.04;
    const bool tied = source.correlated || source.entanglement > 0;
    const bool built = around.crowded
                           ? tied || source.leak > shared_half_leak / 2
                           : !around.spare && source.correlated &&
                                 std::abs(source.leak - shared_half_leak) < shared_half_leak / 2;
    return std::max(
        { disturbance, around.spare ? 0 : source.entanglement, built ? two_qpsk_disturbance : 0 });
}

double summed_disturbance(const track& source, double count)
{
    const double signal =
        1 - std::max(source.noise + source.leak + source.entanglement, source.incoherence);
    return signal > 1 / unknown_disturbance && could_be_single(source, signal, count)
               ? 1 / signal - 1
               : unknown_disturbance;
}

void rate_track(track& source, air around, double count)
{
    source.disturbance =
        source.evident ? read_disturbance(source, around, count) : unknown_disturbance;
    bool only_noisy = false;
    if (source.evident && around.accounted_for &&
        !(source.model.recognised() && source.reading.holds)) {
        source.disturbance = std::min(source.disturbance, summed_disturbance(source, count));
        only_noisy =
            around.spare && 2 * source.noise * (1 + source.disturbance) > source.disturbance &&
            source.disturbance < noisy_locking_disturbance * (source.locked ? lock_hysteresis : 1);
    }
    source.locked = only_noisy || within_lock(source.disturbance, source.locked);
}

} // namespace

bool within_lock(double disturbance, bool was_locked)
{
    return disturbance < locking_disturbance * (was_locked ? lock_hysteresis : 1);
}

void rate(ensemble& state, double count)
{
    for (int i = 0; i < state.size(); ++i) {
        state.tracks[i].noise = noise_share(state, i);
    }
    const bool spare = state.noise.has_spare();
    const auto blunt = [](const track& source) {
        return source.evident && source.white && !is_sharp(source);
    };
    const air around{ spare, !spare && count_tracks(state, blunt) > 0,
                      all_accounted_for(state, count) };
    for (track& source : state.tracks) {
        rate_track(source, around, count);
    }
}

} // namespace gr::bca
