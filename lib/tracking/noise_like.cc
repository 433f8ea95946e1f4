// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise_like.h"

#include "estimation/joint_diagonalisation.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/cyclic_prefix.h"
#include "models/varying_power.h"
#include "tracking/noise.h"

namespace gr::bca {
namespace {

constexpr int most_steps = 25;
// A step that moves every output by less than -50 dB is the last.
constexpr double negligible_step = 1e-5;

class cell_separator
{
public:
    cell_separator(waveforms signals, std::vector<int> prefix_lags)
        : d_signals(std::move(signals)),
          d_prefix_lags(std::move(prefix_lags)), d_tilings{ tile_in_time(d_signals),
                                                            tile_in_time_and_frequency(d_signals) }
    {
    }

    cell_sums measure(const matrix& rows) const
    {
        cell_sums sums(rows.rows());
        for (const tiling& tiles : d_tilings) {
            const waveforms z = combine(rows, tiles.values);
            // Both hold the same samples, so that each counts for half.
            const double weight = 0.5 * static_cast<double>(d_signals.rows()) /
                                  static_cast<double>(std::max<Index>(z.rows(), 1));
            for (Index k = 0; k < rows.rows(); ++k) {
                sums.add(z, tiles.cell, k, weight);
            }
        }
        for (Index k = 0; k < rows.rows(); ++k) {
            if (d_prefix_lags[k] > 0) {
                const tiling tiles =
                    tile_in_time(prefix_differences(combine(rows, d_signals), k, d_prefix_lags[k]));
                sums.add(tiles.values, tiles.cell, k, 1);
            }
        }
        return sums;
    }

    //! Moves the rows to the maximum of this window's likelihood times that of the earlier ones,
    //! whose curvature is `known`. That is cut where the window contradicts it.
    cell_sums climb(matrix& rows, Eigen::MatrixXd& known) const
    {
        const Index size = rows.rows();
        cell_sums sums = measure(rows);
        const Eigen::ArrayXXd surprise =
            sums.gradient.array().abs2() / (sums.scatter.array() + 1e-30);
        // Neighbouring cells are not independent, hence the margin.
        const double allowed = 4 * chance_gain(1, harmful_alarm);
        if ((surprise * (1 - Eigen::MatrixXd::Identity(size, size).array())).maxCoeff() > allowed) {
            known *= std::min(1.0, sums.curvature(0, 0) / (known(0, 0) + 1));
        }
        matrix moved = matrix::Zero(size, size);
        for (int step = 0; step < most_steps; ++step) {
            const matrix pull =
                known.cwiseProduct(moved) + known.diagonal().asDiagonal() * moved.adjoint();
            const matrix leaks = solve_leaks(sums.gradient - pull, sums.curvature + known);
            rows -= times(leaks, rows);
            moved += leaks;
            if (leaks.squaredNorm() < negligible_step) {
                break;
            }
            sums = measure(rows);
        }
        return sums;
    }

private:
    waveforms d_signals;
    std::vector<int> d_prefix_lags;
    std::array<tiling, 2> d_tilings;
};

std::vector<int> noise_like_indices(const estimate& state)
{
    std::vector<int> indices;
    for (int k = 0; k < state.size(); ++k) {
        if (!state.transmitters[k].is_modelled()) {
            indices.push_back(k);
        }
    }
    return indices;
}

void describe(noise_like_fit& fit, const waveforms& z, Index column, double share)
{
    fit.varying = fit.varying || has_varying_power(z.col(column));
    if (!fit.varying && fit.prefix_lag == 0) {
        return;
    }
    const double pauses =
        fit.prefix_lag > 0 && z.rows() > 2 * Index{ fit.prefix_lag }
            ? power_in_pauses(prefix_differences(z, column, fit.prefix_lag).col(column))
            : power_in_pauses(z.col(column));
    // A window without pauses reads far too high, and says nothing.
    constexpr double plausible_rise = 2;
    const bool known = fit.pauses > 0 && pauses * plausible_rise > fit.pauses;
    fit.pauses =
        known ? fit.pauses + share * (std::min(pauses, plausible_rise * fit.pauses) - fit.pauses)
              : pauses;
}

} // namespace

int count_noise_like(const channel_fit& fit, int most)
{
    const subspace directions = unexplained_directions(fit.state, fit.count);
    most = std::min(most, directions.size());
    int count = std::min(directions.rank, most);
    // Signals that fill the array leave no noise to stand out from, but noise has no structure.
    for (; count < most; ++count) {
        const matrix beam = directions.whitener(count + 1).row(count);
        double modelled = 0;
        for (const transmitter& one : fit.state.transmitters) {
            modelled +=
                one.fit.misfit * times(beam, one.signature(fit.state.dc.axis.middle)).squaredNorm();
        }
        const waveform z = combine(beam, fit.residual);
        // One last direction has no noise to be compared with, and is given the benefit of the
        // doubt.
        const double colour =
            std::abs(inner(z.tail(z.size() - 1), z.head(z.size() - 1))) / energy(z);
        const bool in_doubt =
            count > 0 && count + 1 == most &&
            colour > 0.1 + gaussian_quantile(harmful_alarm) / std::sqrt(fit.count);
        if (!(modelled < 0.1) || (!in_doubt && !has_varying_power(z) && find_prefix_lag(z) == 0)) {
            break;
        }
    }
    return count;
}

estimate follow_noise_like(const channel_fit& fit, double fresh)
{
    estimate state = fit.state;
    const std::vector<int> indices = noise_like_indices(state);
    const auto count = static_cast<int>(indices.size());
    const subspace directions = count > 0 ? strongest_directions(state, fit.count) : subspace{};
    if (count == 0 || directions.size() < count) {
        return state;
    }
    const matrix beams = directions.whitener(count);
    const waveforms whitened = combine(beams, fit.residual);
    matrix mixing(count, count);
    for (int k = 0; k < count; ++k) {
        mixing.col(k) = times(beams, state.transmitters[indices[k]].channel.terms[0]);
    }
    const bool anew = state.contrast.rows() != count ||
                      !(log_abs_determinant(mixing.colwise().normalized()) > std::log(0.01));
    matrix rows = anew ? nearest_unitary(mixing).adjoint() : inverse(mixing);
    if (anew) {
        state.contrast.setZero(count, count);
    }

    std::vector<int> prefix_lags;
    const waveforms before = combine(rows, whitened);
    for (int k = 0; k < count; ++k) {
        noise_like_fit& known = state.transmitters[indices[k]].noise_like;
        known.prefix_lag =
            fresh == 0 && !known.varying ? find_prefix_lag(before.col(k)) : known.prefix_lag;
        prefix_lags.push_back(known.prefix_lag);
    }
    if (count > 1) {
        const cell_sums sums = cell_separator(whitened, prefix_lags).climb(rows, state.contrast);
        state.contrast += sums.contrast * std::min(fresh / fit.count, 1.0);
    }
    for (int k = 0; k < count; ++k) {
        if (!anew) {
            rows.row(k) /= times(rows.row(k), mixing.col(k))(0, 0);
        }
        // A gain that moved with the power would undo the signal's own changes of level.
        constexpr double furthest_off = 16;
        const double power = rows.row(k).squaredNorm();
        if (anew || state.transmitters[indices[k]].id == 0 || !(power < furthest_off)) {
            // Unit power while it is on the air, were it Gaussian then.
            rows.row(k).normalize();
            const Eigen::ArrayXf powers = combine(rows.row(k), whitened).abs2();
            const double peakiness =
                powers.square().sum() * fit.count / std::pow(powers.sum() + 1e-30, 2);
            rows.row(k) /= std::sqrt(std::max(peakiness / 2, 1.0));
            state.transmitters[indices[k]].noise_like.pauses = 0;
        }
    }

    const matrix channels = times(times_adjoint(state.noise[0], beams), inverse(rows));
    const waveforms z = combine(rows, whitened);
    for (int k = 0; k < count; ++k) {
        transmitter& source = state.transmitters[indices[k]];
        source.channel.terms = { channels.col(k) };
        source.autocorrelation = column_vector::Constant(1, rows.row(k).squaredNorm());
        source.fit.correlation_length = correlation_length(z.col(k), z.col(k));
        describe(source.noise_like, z, k, std::min(fresh / 8192, 0.25));
    }
    return state;
}

double leak_among_noise_like(const estimate& state, int index)
{
    const std::vector<int> indices = noise_like_indices(state);
    const Index own = std::find(indices.begin(), indices.end(), index) - indices.begin();
    double sum = 0;
    for (Index j = 0; j < static_cast<Index>(indices.size()); ++j) {
        if (j != own) {
            const bool known = state.contrast.rows() == static_cast<Index>(indices.size());
            sum += (known ? leak_variance(state.contrast, own, j) : 1) *
                   state.transmitters[indices[j]].autocorrelation(0).real();
        }
    }
    return sum;
}

} // namespace gr::bca
