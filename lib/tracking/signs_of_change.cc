// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/signs_of_change.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// An output's power, or the level of a spare direction, 3 dB off beyond chance.
constexpr double lost_power_ratio = 2;
constexpr double chance_deviations = 4;
// A step of -13 dB beyond chance.
constexpr double lost_step = 0.05;
// Before its step, an output that reads below 10 dB and 4 dB worse than it did.
constexpr double mixture_disturbance = 0.1;
constexpr double mixture_ratio = 2.5;
// After it, a disturbance 6 dB up; or 1.5 dB, for a look for impulses.
constexpr double lost_disturbance_ratio = 4;
constexpr double strained_disturbance_ratio = 1.4;

bool differs(double ratio, double independent_samples)
{
    return !(std::abs(std::log(ratio)) <
             std::log(lost_power_ratio) + chance_deviations / std::sqrt(independent_samples));
}

} // namespace

bool spare_level_watch::has_changed(const ensemble& state, const observation& block)
{
    if (state.rank == block.inputs()) {
        return false;
    }
    centre(block.moments(), d_covariance);
    eigenvalues(d_covariance, d_levels);
    return differs(d_levels(block.inputs() - state.rank - 1) / state.spare_level, block.count());
}

bool is_estranged(const track& now, const track& before, double count, double surprise, bool moved)
{
    // Further passes could still pull such a row in, but perhaps to another transmitter.
    const bool mixed =
        moved && now.reading.holds &&
        now.reading.disturbance >
            std::max(mixture_disturbance, mixture_ratio * before.reading.disturbance);
    return differs(now.reading.power / before.power, count / now.colour) ||
           (before.locked && (mixed || surprise > lost_step));
}

verdict compare_tracks(const std::vector<track>& now, const std::vector<track>& before)
{
    double worst = 0;
    for (std::size_t i = 0; i < now.size(); ++i) {
        if (now[i].copy && !before[i].copy) {
            return verdict::lost;
        }
        if (before[i].locked) {
            worst = std::max(worst, now[i].reading.disturbance / before[i].reading.disturbance);
        }
    }
    if (worst > lost_disturbance_ratio) {
        return verdict::lost;
    }
    return worst > strained_disturbance_ratio ? verdict::strained : verdict::calm;
}

} // namespace gr::bca
