// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/cell_separator.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "models/cyclic_prefix.h"

namespace gr::bca {
namespace {

constexpr int most_steps = 25;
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

} // namespace

cell_separator::cell_separator(waveforms signals, waveforms carriers, std::vector<int> prefix_lags)
    : d_signals(std::move(signals)), d_carriers(std::move(carriers)),
      d_prefix_lags(std::move(prefix_lags)), d_tilings{ tile_in_time(d_signals),
                                                        tile_in_time_and_frequency(d_signals) }
{
}

cell_sums cell_separator::measure(const matrix& rows) const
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
            const waveforms z = prefix_differences(combine(rows, d_signals), k, d_prefix_lags[k]);
            const Index cell = d_tilings[0].cell;
            sums.add(z, cell, k, Eigen::ArrayXf::Ones(z.rows() / cell));
        }
    }
    return sums;
}

cell_sums cell_separator::climb(matrix& rows, Eigen::MatrixXd& known) const
{
    const Index size = rows.rows();
    cell_sums sums = measure(rows);
    if (contradicts(sums)) {
        known *= std::min(1.0, sums.curvature(0, 0) / (known(0, 0) + 1));
    }
    matrix moved = matrix::Zero(size, size);
    for (int step = 0; step < most_steps; ++step) {
        const matrix prior_slope =
            known.cwiseProduct(moved) + known.diagonal().asDiagonal() * moved.adjoint();
        const matrix leaks = solve_leaks(sums.gradient - prior_slope, sums.curvature + known);
        rows -= times(leaks, rows);
        moved += leaks;
        if (leaks.squaredNorm() < negligible_step) {
            break;
        }
        sums = measure(rows);
    }
    return sums;
}

double cell_separator::cost(const matrix& rows) const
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

std::optional<matrix> cell_separator::restart(const matrix& rows) const
{
    if (d_carriers.rows() > 0) {
        const Eigen::ArrayXXf powers = combine(rows, d_carriers).abs2();
        const bool is_mixed = (powers.colwise().maxCoeff() < 0.99F * powers.colwise().sum()).any();
        return is_mixed
                   ? std::optional<matrix>(inverse(d_carriers.transpose().cast<complex>().matrix())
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

} // namespace gr::bca
