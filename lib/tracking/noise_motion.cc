// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise_motion.h"

#include "estimation/carriers.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/varying_power.h"
#include "tracking/carrier_motion.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

//! The highest power of the time whose terms explain enough of `rest`. The last terms are those of
//! each power above 0 in turn.
int choose_degree(const waveforms& rest, const signal_set& terms, Index signals, double count)
{
    const matrix innovations =
        cholesky(loaded(gram(terms), 1e-6)).innovations(cross_sum(rest, terms));
    const matrix left = loaded(gram(rest), 1e-6) - times_adjoint(innovations, innovations);
    const matrix weighted =
        times(cholesky(left / count).whitener(), innovations.rightCols(highest_degree * signals));
    const auto parameters = static_cast<double>(signals * rest.cols());
    const double least =
        std::max(correlation_length(rest.col(0), terms[0]) * chance_gain(parameters, costly_alarm),
                 parameters + tuning::worthwhile_gain * count);
    int degree = highest_degree;
    while (degree > 0 &&
           !(weighted.middleCols((degree - 1) * signals, signals).squaredNorm() > least)) {
        --degree;
    }
    return degree;
}

//! The same beside the signals' echoes, which come and go with each one's power.
int choose_degree_beside_echoes(const waveforms& rest,
                                const waveforms& terms,
                                Index signals,
                                double count)
{
    constexpr int reach = 4;
    const waveforms storage = padded(terms.leftCols(signals), reach);
    signal_set all = signal_set(storage).part(reach, terms.rows()).delays(-reach, reach);
    const signal_set moving(terms);
    all.rows.insert(all.rows.end(), moving.rows.begin() + signals, moving.rows.end());
    return choose_degree(rest, all, signals, count);
}

} // namespace

void hold_noise_still(channel_fit& fit, int signals, const window& samples)
{
    estimate& state = fit.state;
    const bool was_moving = state.noise_motion.degree() > 0;
    state.noise_motion = {};
    if (state.has_steady_carriers()) {
        const std::vector<double> lines = resolvable(state.carrier_frequencies, samples.length());
        if (signals > 0 && static_cast<int>(lines.size()) == signals) {
            hold_carriers_still(fit, lines, samples);
            state.noise_memory *= was_moving || state.noise_motion.degree() > 0 ? 0 : 1;
        }
        return;
    }
    if (signals == 0 || signals == state.antennas() ||
        fit.count <
            static_cast<double>(4 * tuning::samples_a_parameter * signals * highest_degree)) {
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

    for (Index first = signals; first < terms.cols(); first += signals) {
        terms.middleCols(first, signals) = terms.middleCols(first - signals, signals);
        weigh(terms.middleCols(first, signals), time);
    }
    const bool may_be_speech =
        state.dc.degree() == 0 && (state.has_varying_power() || has_pauses(terms.col(0)));
    int degree = choose_degree(rest, terms, signals, fit.count);
    if (degree > 0 && may_be_speech) {
        degree = choose_degree_beside_echoes(rest, terms, signals, fit.count);
    }
    signal_set used(terms);
    used.rows.resize((degree + 1) * Index{ signals });
    matrix slopes = degree > 0
                        ? cholesky(loaded(gram(used), 1e-6)).divide(cross_sum(fit.residual, used))
                        : matrix();
    // Two who speak in turn look like one who moves, but by far.
    constexpr double furthest_turn = 0.15; // of the power
    const bool moves = degree > 0 && !(may_be_speech &&
                                       slopes.middleCols(signals, signals).squaredNorm() >
                                           furthest_turn * slopes.leftCols(signals).squaredNorm());
    if (moves || was_moving) {
        state.noise_memory = 0;
    }
    if (!moves) {
        return;
    }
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
    if (const int stations = count > 1 ? count_moving_carriers(fit, samples) : 0; stations > 0) {
        return std::min(count, stations);
    }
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
