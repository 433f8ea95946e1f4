// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/handover.h"

#include "estimation/linear_algebra.h"
#include "tracking/combiner.h"

#include <numeric>

namespace gr::bca {
namespace {

bool is_simple(const estimate& state)
{
    return !state.is_moving() && state.reach() == 0 && state.count_unreliable() == 0;
}

//! The samples for which a signal of unit power goes on from the start of z.
Index count_on_the_air(const waveform_view& z)
{
    Eigen::ArrayXf evidence = Eigen::ArrayXf::Zero(z.size() + 1);
    evidence.tail(z.size()) = z.abs2() - 0.5F;
    std::partial_sum(evidence.begin(), evidence.end(), evidence.begin());
    Index count = 0;
    evidence.maxCoeff(&count);
    return count;
}

} // namespace

std::optional<overlap> find_overlap(const estimate& earlier,
                                    const estimate& later,
                                    const window& samples,
                                    const tracking_settings& settings)
{
    if (!is_simple(earlier) || !is_simple(later) || later.size() == 0) {
        return std::nullopt;
    }
    overlap both{ later, {}, samples.start };
    estimate& state = both.state;
    for (const transmitter& one : earlier.transmitters) {
        if (std::none_of(later.transmitters.begin(), later.transmitters.end(),
                         [&](const transmitter& other) { return other.id == one.id; })) {
            state.transmitters.push_back(one);
        }
    }
    if (state.size() == std::max(earlier.size(), later.size()) || state.size() > state.antennas()) {
        return std::nullopt;
    }
    state.correlation.setIdentity(state.size(), state.size());
    state.filter = design_filter(state, samples.middle(), settings.filter_limits);
    const waveforms z = apply(state.filter, samples.antennas);
    const matrix noise =
        times_adjoint(times(state.filter.weights, state.noise[0]), state.filter.weights);
    for (int k = 0; k < state.size(); ++k) {
        // Noise at -10 dB reaches half of the signal's power in one sample of 150.
        constexpr double most_noise = 0.1;
        const double inverse_sinr =
            std::max(noise(k, k).real(), state.transmitters[k].fit.inverse_sinr);
        if (!(inverse_sinr < most_noise)) {
            return std::nullopt;
        }
        both.ratings.push_back({ inverse_sinr, true });
        if (k >= later.size()) {
            both.end = std::max(both.end, samples.start + count_on_the_air(z.col(k)));
        }
    }
    return both.end > samples.start ? std::optional(std::move(both)) : std::nullopt;
}

} // namespace gr::bca
