// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/memory.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Blocks. By then a row's error is a hundredth of a dB, and a slow drift is still followed.
constexpr double longest_memory = 256;
// Nats a sample: one direction 2.5 dB stronger, or 3 dB weaker.
constexpr double least_movement = 0.2;
// Chance gives the divergence a mean, and seldom this multiple of it.
constexpr double chance_movement = 3;
// The trend averages about seven steps.
constexpr double trend_rate = 0.25;

// Variances of a step that are not yet wander.
constexpr double chance_wander = 4;

//! What the sum of `terms` squared complex Gaussians of unit variance exceeds once in 1000.
double chance_length(double terms)
{
    constexpr double deviations = 3.1;
    constexpr double skew = 2.9;
    return terms + deviations * std::sqrt(terms) + skew;
}

} // namespace

bool moments_have_moved(ensemble& state, const observation& block)
{
    const int size = block.inputs() + 1;
    double extra_terms = 0; // oversampled sources wander further
    for (const track& source : state.tracks) {
        extra_terms += (source.colour - 1) * (state.size() + 1) * state.rank / state.size();
    }
    const auto chance = [&](double count) {
        return log_determinant_bias(size, count) + extra_terms / (2 * count);
    };
    const double limit =
        least_movement + chance_movement * (chance(block.count()) + chance(state.remembered));
    return !(state.whitener.divergence(block.moments()) < limit);
}

void remember(ensemble& state, const observation& block, bool forget)
{
    state.remembered = std::min(forget ? 0 : state.remembered, longest_memory * block.count());
    state.remembered += block.count();
    if (forget) {
        state.moments = block.moments();
    } else {
        state.moments += (block.moments() - state.moments) * (block.count() / state.remembered);
    }
    state.whitener.set(state.moments);
}

double
watch_steps(ensemble& state, int index, const matrix& steps, double step_variance, bool moved)
{
    track& source = state.tracks[index];
    // A change of the receiver's DC shows in the spare directions. While they stand still, an
    // offset that wanders is the transmitter's own carrier, and part of its signal.
    const bool steady_dc = state.noise.has_spare() && !moved && !source.model.decided();
    const Eigen::Index watched = steps.cols() - (steady_dc ? 1 : 0);
    const auto step = steps.row(index).tail(watched);
    auto trend = state.trend.row(index).tail(watched);
    trend += trend_rate * (step - trend);
    const double stray = steady_dc ? std::norm(steps(index, 0)) - chance_wander * step_variance : 0;
    source.wander += trend_rate * (std::max(stray, -step_variance) - source.wander);
    const double chance = chance_length(static_cast<double>(steps.cols() - 1));
    const double in_step = step.squaredNorm() - chance * step_variance;
    const double in_trend =
        trend.squaredNorm() - chance * step_variance * trend_rate / (2 - trend_rate);
    // A moving channel lets the other transmitters in, and hardly changes the noise.
    const double shown = std::max(in_step, in_trend) / state.rank;
    source.error = std::max(source.error, shown);
    return in_step;
}

void remember_cumulants(track& source, double count)
{
    // Independent samples. More would sharpen the estimate beyond the spread of real signals.
    constexpr double most_remembered = 10000;
    const auto& latest = source.reading.cumulants;
    if (!latest) {
        source.cumulant_count = 0;
        return;
    }
    const double independent = count / source.colour;
    source.cumulant_count = std::min(source.cumulant_count, most_remembered) + independent;
    const double share = independent / source.cumulant_count;
    source.cumulants.fourth += share * (latest->fourth - source.cumulants.fourth);
    source.cumulants.sixth += share * (latest->sixth - source.cumulants.sixth);
}

double error_after(double error, double step_variance)
{
    return std::max(error * step_variance / (error + step_variance),
                    std::min(error, step_variance / longest_memory));
}

} // namespace gr::bca
