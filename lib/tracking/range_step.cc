// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/range_step.h"

#include "bca/box_size.h"
#include "estimation/linear_algebra.h"
#include "models/bounded.h"

namespace gr::bca {

double alpha_of(const transmitter& source, const tracking_settings& settings)
{
    return settings.alpha > 0 ? settings.alpha : source.alpha;
}

range_step
measure_range_step(const estimate& state, const waveforms& z, const tracking_settings& settings)
{
    range_step step{ matrix::Zero(state.size(), state.size()) };
    std::vector<int> bounded;
    for (int k = 0; k < state.size(); ++k) {
        const transmitter& source = state.transmitters[k];
        if (source.is_modelled() && source.alpha > 0) {
            bounded.push_back(k);
        }
    }
    const auto count = static_cast<Index>(bounded.size());
    if (count == 0) {
        return step;
    }
    Eigen::ArrayXd ranges(2 * count);
    Eigen::ArrayXd curvatures(count);
    waveforms subgradients(z.rows(), count);
    for (Index i = 0; i < count; ++i) {
        const range_gradient box =
            measure_ranges(z.col(bounded[i]), alpha_of(state.transmitters[bounded[i]], settings));
        ranges.segment(2 * i, 2) << box.ranges[0], box.ranges[1];
        curvatures(i) = (box.curvatures[0] + box.curvatures[1]) / 2;
        subgradients.col(i) = box.subgradient;
    }
    Eigen::ArrayXd weights(2 * count);
    const double box_size = log_box_size(settings.objective, ranges, weights);
    const auto samples = static_cast<double>(z.rows());
    const matrix covariance = gram(z) / samples;
    // psi(W) holds each entry of W twice, and each rail has half of an output's power.
    step.objective_value = cholesky(covariance(bounded, bounded) / 2).log_determinant() - box_size;

    const matrix pulls = cross_sum(subgradients, z) / samples;
    for (Index i = 0; i < count; ++i) {
        const int k = bounded[i];
        const transmitter& source = state.transmitters[k];
        // The determinant's part of the subgradient: what a Gaussian output would show as well.
        const double linear = pulls(i, k).real() / covariance(k, k).real();
        const double curvature = curvatures(i) - linear;
        const double scatter = energy(subgradients.col(i)) / samples - linear * pulls(i, k).real();
        const double known = source.fit.misfit / std::max(source.memory, samples);
        // 1 for J1; the other objectives press harder on the wider outputs.
        const double emphasis = (weights * ranges).segment(2 * i, 2).mean();
        const double gain =
            emphasis * known * curvature / (known * curvature * curvature + scatter / samples);
        if (curvature > 0 && scatter > 0 && std::isfinite(gain)) {
            step.leaks.row(k) = gain * (pulls.row(i) - linear * covariance.row(k));
            step.leaks(k, k) = 0;
        }
    }
    return step;
}

void take_step(estimate& state, const range_step& step)
{
    state.filter.weights -= times(step.leaks, state.filter.weights);
    state.filter.offsets -= times(step.leaks, state.filter.offsets);
    // To first order, in which the sequence of the updates does not matter.
    for (int j = 0; j < state.size(); ++j) {
        channel& corrected = state.transmitters[j].channel;
        for (int i = 0; i < state.size(); ++i) {
            const channel& leaked = state.transmitters[i].channel;
            const int first = std::max(corrected.lags.first, leaked.lags.first);
            const int taps = std::min(corrected.lags.last, leaked.lags.last) - first + 1;
            corrected.terms[0].middleCols(first - corrected.lags.first, taps) +=
                step.leaks(i, j) * leaked.terms[0].middleCols(first - leaked.lags.first, taps);
        }
    }
}

} // namespace gr::bca
