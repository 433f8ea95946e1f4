// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/range_step.h"

#include "bca/box_size.h"

#include "tracking/combiner.h"

namespace gr::bca {

double alpha_of(const transmitter& source, const tracking_settings& settings)
{
    return settings.alpha > 0 ? settings.alpha : source.alpha;
}

double range_step::take(estimate& state, const window& samples, const tracking_settings& settings)
{
    d_bounded.clear();
    for (int k = 0; k < state.size(); ++k) {
        if (state.transmitters[k].is_modelled() && state.transmitters[k].alpha > 0) {
            d_bounded.push_back(k);
        }
    }
    if (d_bounded.empty()) {
        return 0;
    }
    d_outputs.resize(samples.length(), state.size());
    write_outputs(state, samples, settings.filter_limits, columns_of(d_outputs).data());
    const double objective_value = measure_box(state, settings);
    find_leaks(state);
    correct(state);
    return objective_value;
}

double range_step::measure_box(const estimate& state, const tracking_settings& settings)
{
    const auto count = static_cast<Index>(d_bounded.size());
    d_boxes.resize(count);
    d_ranges.resize(2 * count);
    d_weights.resize(2 * count);
    signal_set subgradients(nullptr, 0, d_outputs.rows());
    for (Index i = 0; i < count; ++i) {
        measure_ranges(d_outputs.col(d_bounded[i]),
                       alpha_of(state.transmitters[d_bounded[i]], settings), d_boxes[i]);
        d_ranges.segment(2 * i, 2) << d_boxes[i].ranges[0], d_boxes[i].ranges[1];
        subgradients.rows.push_back(d_boxes[i].subgradient.data());
    }
    const auto samples = static_cast<double>(d_outputs.rows());
    cross_sum(d_outputs, d_outputs, d_covariance);
    cross_sum(subgradients, d_outputs, d_slopes);
    d_covariance /= samples;
    d_slopes /= samples;
    // psi(W) holds each entry of W twice, and each rail has half of an output's power.
    const auto bounded = Eigen::ArrayXi::Map(d_bounded.data(), count);
    d_factor = d_covariance(bounded, bounded) / 2;
    return factorise(d_factor) - log_box_size(settings.objective, d_ranges, d_weights);
}

void range_step::find_leaks(const estimate& state)
{
    const auto samples = static_cast<double>(d_outputs.rows());
    d_leaks.setZero(state.size(), state.size());
    for (Index i = 0; i < d_slopes.rows(); ++i) {
        const int k = d_bounded[i];
        const transmitter& source = state.transmitters[k];
        const range_gradient& box = d_boxes[i];
        // The determinant's part of the subgradient: what a Gaussian output would show as well.
        const double linear = d_slopes(i, k).real() / d_covariance(k, k).real();
        const double curvature = (box.curvatures[0] + box.curvatures[1]) / 2 - linear;
        const double scatter = energy(box.subgradient) / samples - linear * d_slopes(i, k).real();
        const double known = source.fit.misfit / std::max(source.memory, samples);
        // 1 for J1; the other objectives press harder on the wider outputs.
        const double emphasis = (d_weights * d_ranges).segment(2 * i, 2).mean();
        const double gain =
            emphasis * known * curvature / (known * curvature * curvature + scatter / samples);
        if (curvature > 0 && scatter > 0 && std::isfinite(gain)) {
            d_leaks.row(k) = gain * (d_slopes.row(i) - linear * d_covariance.row(k));
            d_leaks(k, k) = 0;
        }
    }
}

//! A correction B of the outputs is a correction H B^-1 of the channels.
void range_step::correct(estimate& state)
{
    multiply(d_leaks, state.filter.weights, d_weights_change);
    multiply(d_leaks, state.filter.offsets, d_offsets_change);
    state.filter.weights -= d_weights_change;
    state.filter.offsets -= d_offsets_change;
    // To first order, in which the sequence of the updates does not matter.
    for (int j = 0; j < state.size(); ++j) {
        channel& corrected = state.transmitters[j].channel;
        for (int i = 0; i < state.size(); ++i) {
            const channel& leaked = state.transmitters[i].channel;
            const int first = std::max(corrected.lags.first, leaked.lags.first);
            const int taps = std::min(corrected.lags.last, leaked.lags.last) - first + 1;
            corrected.terms[0].middleCols(first - corrected.lags.first, taps) +=
                d_leaks(i, j) * leaked.terms[0].middleCols(first - leaked.lags.first, taps);
        }
    }
}

} // namespace gr::bca
