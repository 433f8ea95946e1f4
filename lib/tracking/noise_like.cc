// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise_like.h"

#include "estimation/assignment.h"
#include "estimation/carriers.h"
#include "estimation/joint_diagonalisation.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/cyclic_prefix.h"
#include "models/varying_power.h"
#include "tracking/noise.h"

#include <optional>

namespace gr::bca {
namespace {

constexpr int most_steps = 25;
// Independent signals are orthogonal once whitened. Rows with less are one signal twice.
constexpr double least_determinant = 0.01;
// A step that moves every output by less than -50 dB is the last.
constexpr double negligible_step = 1e-5;

//! Whether a window shows leaks beyond its own scatter, and has the contrast to show any.
bool contradicts(const cell_sums& sums)
{
    // Neighbouring cells are not independent, hence the margin.
    const double allowed = 4 * chance_gain(1, harmful_alarm);
    const matrix leaks = solve_leaks(sums.gradient, sums.curvature);
    for (Index i = 0; i < leaks.rows(); ++i) {
        for (Index j = 0; j < leaks.cols(); ++j) {
            if (i != j && std::norm(sums.gradient(i, j)) > allowed * sums.scatter(i, j) &&
                std::norm(leaks(i, j)) > allowed * leak_variance(sums.contrast, i, j)) {
                return true;
            }
        }
    }
    return false;
}

class cell_separator
{
public:
    //! `carriers` has a row for each that belongs to one signal alone.
    cell_separator(waveforms signals, waveforms carriers, std::vector<int> prefix_lags)
        : d_signals(std::move(signals)), d_carriers(std::move(carriers)),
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
            const Eigen::ArrayXf weights = tiles.weights * static_cast<float>(d_signals.rows()) /
                                           static_cast<float>(2 * std::max<Index>(z.rows(), 1));
            for (Index k = 0; k < rows.rows(); ++k) {
                sums.add(z, tiles.cell, k, weights);
            }
        }
        for (Index k = 0; k < rows.rows(); ++k) {
            if (d_carriers.rows() > 0) {
                // Then a carrier pins a leak to -40 dB for each 256 samples, as at an SNR of 16 dB.
                const auto weight = static_cast<float>(d_signals.rows()) / 256;
                sums.add(combine(rows, d_carriers), 1, k,
                         Eigen::ArrayXf::Constant(d_carriers.rows(), weight));
            }
            if (d_prefix_lags[k] > 0) {
                const waveforms z =
                    prefix_differences(combine(rows, d_signals), k, d_prefix_lags[k]);
                const Index cell = d_tilings[0].cell;
                sums.add(z, cell, k, Eigen::ArrayXf::Ones(z.rows() / cell));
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
        if (contradicts(sums)) {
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

    //! The negative log-likelihood of a value, up to a constant.
    double cost(const matrix& rows) const
    {
        double sum = 0;
        double weight = 1e-30;
        for (const tiling& tiles : d_tilings) {
            const waveforms z = combine(rows, tiles.values);
            for (Index k = 0; k < z.cols() && tiles.weights.size() > 0; ++k) {
                const Eigen::ArrayXf energies = cell_energies(z.col(k), tiles.cell);
                sum += ((energies + 1e-4F * energies.mean() + 1e-30F).log() * tiles.weights).mean();
            }
            weight += tiles.weights.size() > 0 ? tiles.weights.mean() : 0;
        }
        return sum / weight - 2 * log_abs_determinant(rows);
    }

    //! Carriers leave local maxima. Returns a clearly higher one, if a fresh start finds it.
    std::optional<matrix> restart(const matrix& rows) const
    {
        if (d_carriers.rows() > 0) {
            const Eigen::ArrayXXf powers = combine(rows, d_carriers).abs2();
            const bool is_mixed =
                (powers.colwise().maxCoeff() < 0.99F * powers.colwise().sum()).any();
            return is_mixed ? std::optional<matrix>(
                                  inverse(d_carriers.transpose().cast<complex>().matrix())
                                      .rowwise()
                                      .normalized())
                            : std::nullopt;
        }
        constexpr unsigned starts = 3;
        constexpr double clear_gain = 0.2; // nats
        const auto size = static_cast<int>(rows.rows());
        std::optional<matrix> best;
        double least = cost(rows) - clear_gain;
        for (unsigned start = 0; start < starts; ++start) {
            matrix other = nearest_unitary(random_matrix(size, size, 2, start));
            Eigen::MatrixXd unknown = Eigen::MatrixXd::Zero(size, size);
            climb(other, unknown);
            if (const double value = cost(other); value < least) {
                least = value - clear_gain;
                best = other.rowwise().normalized();
            }
        }
        return best;
    }

private:
    waveforms d_signals;
    waveforms d_carriers;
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

} // namespace

int count_noise_like(const channel_fit& fit, bool remove_dc)
{
    const estimate& state = fit.state;
    const subspace directions = unexplained_directions(state, fit.count);
    const subspace beside = directions_beside_models(state, fit.count);
    const int most = std::min(
        { static_cast<int>(state.antennas()) - state.size(), directions.size(), beside.size() });
    if (most <= 0) {
        return 0;
    }
    const auto signal_in = [&](const subspace& space, int index) {
        return waveform(combine(space.whitener(index + 1).row(index), fit.residual));
    };
    // Echoes and motion reach the other directions too, with whatever their model gets wrong.
    const bool is_flat = state.reach() == 0 && !state.is_moving();
    const auto holds_echoes = [&](int index) {
        const matrix beam = beside.whitener(index + 1).row(index);
        double share = 0;
        for (const transmitter& one : state.transmitters) {
            share += one.fit.misfit * times(beam, one.channel.terms[0]).squaredNorm();
        }
        return !is_flat && !(share < 0.1);
    };
    // Signals that fill the array leave no noise to stand out from. But noise has no structure,
    // and one spectrum in all directions, which fills half the band unless they all agree on less.
    const int last = directions.size() - 1;
    const double chance = gaussian_quantile(harmful_alarm) / std::sqrt(fit.count);
    const double weakest = coherence(signal_in(directions, last), 1);
    const bool agree =
        last > 0 && state.size() + directions.rank > 0 &&
        std::abs(coherence(signal_in(directions, last - 1), 1) - weakest) < chance / 2;
    const double noise_colour = agree || weakest < M_2_PI ? weakest : 0;

    int count = std::min(std::max(directions.rank, is_flat ? beside.rank : 0), most);
    for (; count < most && !holds_echoes(count); ++count) {
        const waveform z = signal_in(beside, count);
        // The last direction has no noise to be compared with, and gets the benefit of the doubt.
        const double least_colour = 0.1 + chance + (count == last && count > 0 ? 0 : noise_colour);
        if (coherence(z, 1) < least_colour && !has_varying_power(z) && find_prefix_lag(z) == 0) {
            break;
        }
    }
    // The regression is catching up with that.
    return count == 1 && remove_dc && is_drifting_dc(signal_in(directions, 0)) ? 0 : count;
}

estimate follow_noise_like(const channel_fit& fit, double fresh, bool remove_dc)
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
    bool anew = state.contrast.rows() != count ||
                !(log_abs_determinant(mixing.colwise().normalized()) > std::log(least_determinant));
    matrix rows = anew ? nearest_unitary(mixing).adjoint() : inverse(mixing);
    if (anew) {
        state.contrast.setZero(count, count);
    }

    const carrier_fit carriers =
        state.has_carriers() || fresh == 0 ? fit_carriers(whitened) : carrier_fit{};
    // Carriers may cancel each other for a while.
    state.carrier_share =
        carriers.frequencies.empty()
            ? 0
            : std::max(state.carrier_share,
                       1 - energy(carriers.sidebands.col(0)) / energy(whitened.col(0)));
    // Only a review's window is long enough to tell a slow carrier from DC.
    if (state.has_carriers() && remove_dc && fresh == 0) {
        state.dc.terms[0] += dc_beside_carriers(fit.residual, carriers.frequencies);
    }
    // Steady carriers keep in step for long, and so look like leaks. Without keyed ones, the pauses
    // would fill.
    const bool steady = state.has_steady_carriers();

    std::vector<int> prefix_lags;
    const waveforms before = combine(rows, whitened);
    for (int k = 0; k < count; ++k) {
        noise_like_fit& known = state.transmitters[indices[k]].noise_like;
        known.prefix_lag =
            fresh == 0 && !known.varying ? find_prefix_lag(before.col(k)) : known.prefix_lag;
        prefix_lags.push_back(known.prefix_lag);
    }
    if (count > 1) {
        const double known = state.contrast(0, 0);
        const cell_separator cells(
            steady ? carriers.sidebands : whitened,
            steady && carriers.amplitudes.rows() == count ? carriers.amplitudes : waveforms(),
            prefix_lags);
        cell_sums sums = cells.climb(rows, state.contrast);

        const bool may_be_local = fresh == 0 && state.has_carriers();
        if (const auto better = may_be_local ? cells.restart(rows) : std::nullopt;
            better && log_abs_determinant(*better) > std::log(least_determinant)) {
            rows = (*better)(best_assignment(times(*better, mixing).cwiseAbs2().transpose()),
                             Eigen::seqN(0, count));
            anew = true;
            state.contrast.setZero();
            sums = cells.climb(rows, state.contrast);
        }
        state.noise_memory = state.contrast(0, 0) < known ? std::min(state.noise_memory, fit.count)
                                                          : state.noise_memory;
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
            state.transmitters[indices[k]].noise_like.pauses = {};
        }
    }

    const matrix channels = times(times_adjoint(state.noise[0], beams), inverse(rows));
    const waveforms z = combine(rows, whitened);
    for (int k = 0; k < count; ++k) {
        transmitter& source = state.transmitters[indices[k]];
        source.channel.terms = { channels.col(k) };
        source.autocorrelation = column_vector::Constant(1, rows.row(k).squaredNorm());
        source.fit.correlation_length = correlation_length(z.col(k), z.col(k));
    }
    return state;
}

noise_like_fit
describe_noise_like(const estimate& state, int index, const waveform& z, double fresh)
{
    noise_like_fit fit = state.transmitters[index].noise_like;
    // A carrier that has no constant envelope is modulated, if not now then soon.
    fit.varying = fit.varying || (state.has_carriers() && is_carrier(z)) || has_varying_power(z);
    if (fit.prefix_lag > 0 && z.size() > 2 * Index{ fit.prefix_lag }) {
        // Three fit the shortest prefix in use, which is a fourteenth of the symbol.
        const Index cell = std::max(fit.prefix_lag / 42, 2);
        fit.unwanted = std::min(
            power_between_quiet_cells(prefix_differences(z, 0, fit.prefix_lag).col(0), cell),
            mean_power(z));
    } else if (fit.varying) {
        const double noise_gain = state.filter.weights.row(index).squaredNorm();
        fit.pauses = fit.pauses.after(power_in_pauses(z) / noise_gain, fresh);
        const bool has_carrier = state.has_carriers() && (coherence(z, z.size() / 8) > 0.25 ||
                                                          !fit_carriers(z).frequencies.empty());
        fit.unwanted = has_carrier ? power_in_quadrature(z) : 0;
    }
    return fit;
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
