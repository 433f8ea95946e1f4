// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/joint_diagonalisation.h"

#include "estimation/work.h"
#include "kernels/streams.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

cell_sums::cell_sums(Index signals)
    : gradient(matrix::Zero(signals, signals)), curvature(Eigen::MatrixXd::Zero(signals, signals)),
      contrast(curvature), scatter(curvature)
{
}

void cell_sums::add(const waveforms& values, Index cell, Index row, const Eigen::ArrayXf& weights)
{
    const Index cells = weights.size();
    if (cells == 0) {
        return;
    }
    count_work(500 + 2 * values.size());
    const auto own = values.col(row).head(cells * cell);
    const Eigen::ArrayXf energies = cell_energies(own, cell);
    // A floor 40 dB down keeps one cell that is quiet by chance from deciding everything.
    const Eigen::ArrayXf precisions =
        static_cast<float>(cell) / (energies + 1e-4F * energies.mean() + 1e-30F);
    for (Index j = 0; j < values.cols(); ++j) {
        const auto other = values.col(j).head(cells * cell);
        const double bend =
            ((j == row ? energies : cell_energies(other, cell)) * precisions * weights).sum();
        curvature(row, j) += bend;
        contrast(row, j) += bend;
        if (j != row) {
            const waveform products = own * other.conjugate();
            const waveform slopes =
                products.reshaped(cell, cells).colwise().sum().transpose() * precisions;
            gradient(row, j) += complex((slopes * weights).sum());
            contrast(row, j) -= (slopes.abs2() * weights).sum() / static_cast<double>(cell);
            scatter(row, j) += (slopes.abs2() * weights.square()).sum();
        }
    }
}

Eigen::ArrayXf cell_energies(const waveform_view& z, Index cell)
{
    Eigen::ArrayXf energies(z.size() / cell);
    kernels::chunk_energies(z.data(), energies.size() * cell, cell, energies.data());
    return energies;
}

matrix solve_leaks(const matrix& gradient, const Eigen::MatrixXd& curvature)
{
    // No step goes further than halfway to another signal.
    constexpr double longest_step = 0.4;
    matrix leaks = matrix::Zero(gradient.rows(), gradient.cols());
    for (Index i = 0; i < leaks.rows(); ++i) {
        for (Index j = 0; j < leaks.cols(); ++j) {
            const double own = curvature(i, j) / curvature(i, i);
            const double other = curvature(j, i) / curvature(j, j);
            const complex leak = (other * gradient(i, j) / curvature(i, i) -
                                  std::conj(gradient(j, i)) / curvature(j, j)) /
                                 std::max(own * other - 1, 0.05);
            if (i != j && std::isfinite(std::abs(leak))) {
                leaks(i, j) = leak / std::max(std::abs(leak) / longest_step, 1.0);
            }
        }
    }
    return leaks;
}

double leak_variance(const Eigen::MatrixXd& contrast, Index i, Index j)
{
    const double own = contrast(i, j) / contrast(i, i);
    const double other = contrast(j, i) / contrast(j, j);
    // Like signals give 1, and an estimate from a few thousand cells strays this far from it.
    constexpr double chance = 1.3;
    const double excess = own * other - chance - 20 / std::sqrt(contrast(i, i));
    return excess > 0 ? std::min(other / (excess * contrast(i, i)), 1.0) : 1;
}

} // namespace gr::bca
