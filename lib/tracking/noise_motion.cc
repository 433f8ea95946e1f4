// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise_motion.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/varying_power.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

//! The highest power of the time whose terms explain enough of `rest`, by their innovations.
int choose_degree(
    const waveforms& rest, const matrix& innovations, Index signals, double count, double spread)
{
    const matrix left = loaded(gram(rest), 1e-6) - times_adjoint(innovations, innovations);
    const matrix weighted = times(cholesky(left / count).whitener(), innovations);
    const auto parameters = static_cast<double>(signals * rest.cols());
    const double least = std::max(spread * chance_gain(parameters, costly_alarm),
                                  parameters + tuning::worthwhile_gain * count);
    auto degree = static_cast<int>(innovations.cols() / signals) - 1;
    while (degree > 0 && !(weighted.middleCols(degree * signals, signals).squaredNorm() > least)) {
        --degree;
    }
    return degree;
}

} // namespace

void hold_noise_still(channel_fit& fit, int signals, const window& samples)
{
    estimate& state = fit.state;
    const bool was_moving = state.noise_motion.degree() > 0;
    state.noise_motion = {};
    if (signals == 0 || signals == state.antennas() || state.has_steady_carriers() ||
        fit.count <
            static_cast<double>(4 * tuning::samples_a_parameter * signals * highest_degree)) {
        return;
    }
    // Two who speak in turn look like one who moves.
    const bool may_be_speech = state.dc.degree() == 0;
    if (may_be_speech && state.has_varying_power()) {
        return;
    }
    estimate present = state;
    present.noise = { precise_gram(fit.residual) / fit.count };
    const subspace directions = strongest_directions(present, fit.count);
    if (directions.size() <= signals) {
        return;
    }
    const matrix all = directions.whitener(directions.size());
    const waveforms rest = combine(all.bottomRows(all.rows() - signals), fit.residual);

    const time_axis axis{ samples.middle(), static_cast<double>(samples.length()) / 2 };
    const Eigen::ArrayXf time = axis.over(samples.start, samples.length());
    waveforms terms(samples.length(), (highest_degree + 1) * signals);
    terms.leftCols(signals) = combine(all.topRows(signals), fit.residual);
    if (may_be_speech && has_pauses(terms.col(0))) {
        return;
    }
    for (Index first = signals; first < terms.cols(); first += signals) {
        terms.middleCols(first, signals) = terms.middleCols(first - signals, signals);
        weigh(terms.middleCols(first, signals), time);
    }
    const cholesky factor(loaded(gram(terms), 1e-6));
    const int degree = choose_degree(rest, factor.innovations(cross_sum(rest, terms)), signals,
                                     fit.count, correlation_length(rest.col(0), terms.col(0)));
    if (degree > 0 || was_moving) {
        state.noise_memory = 0;
    }
    if (degree == 0) {
        return;
    }

    signal_set used(terms);
    used.rows.resize((degree + 1) * Index{ signals });
    matrix slopes = factor.weights(factor.innovations(cross_sum(fit.residual, used)));
    slopes.leftCols(signals).setZero();
    fit.residual -= combine(slopes, used);
    state.noise_motion = { {}, { matrix::Identity(state.antennas(), state.antennas()) }, axis };
    for (Index power = 1; power <= degree; ++power) {
        state.noise_motion.terms.push_back(
            times(slopes.middleCols(power * signals, signals), all.topRows(signals)));
    }
}

int count_moving_noise_like(const channel_fit& fit, const window& samples, bool remove_dc)
{
    const int count = count_noise_like(fit, remove_dc);
    for (int fewer = 1; fewer < count; ++fewer) {
        channel_fit still = fit;
        hold_noise_still(still, fewer, samples);
        if (still.state.noise_motion.degree() > 0) {
            still.state = fit.state;
            still.state.noise = { precise_gram(still.residual) / still.count };
            if (count_noise_like(still, remove_dc) <= fewer) {
                return fewer;
            }
        }
    }
    return count;
}

} // namespace gr::bca
