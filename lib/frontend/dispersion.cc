// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/dispersion.h"

#include <Eigen/Cholesky>
#include <volk/volk.h>

#include <algorithm>
#include <numeric>

namespace gr::bca::frontend {
namespace {

//! Of an antenna's power. What is 30 dB down is left out, and with it the errors of the sums.
constexpr float loading = 1e-3F;
//! A margin over the mean dispersion by chance.
constexpr double chance_margin = 8;

} // namespace

dispersion_meter::dispersion_meter(const stretch& antennas, std::vector<int> offsets, int max_lag)
    : d_offsets(std::move(offsets)), d_max_lag(max_lag), d_reach(max_lag + 2 * leeway)
{
    const int latest = *std::max_element(d_offsets.begin(), d_offsets.end());
    d_length = std::max(0, static_cast<int>(antennas.front().size()) - latest - 2 * d_reach);
    for (std::size_t row = 0; row < antennas.size(); ++row)
        for (std::size_t column = 0; column <= row; ++column) {
            std::vector<sample>& sums = d_pairs.emplace_back(2 * d_reach + 1);
            for (std::size_t k = 0; k < sums.size() && d_length > 0; ++k) {
                volk_32fc_x2_conjugate_dot_prod_32fc(&sums[k], &antennas[row][d_offsets[row] + k],
                                                     &antennas[column][d_offsets[column] + d_reach],
                                                     d_length);
                sums[k] /= static_cast<float>(d_length);
            }
        }
}

sample
dispersion_meter::correlation(int row, int column, int lag, const std::vector<int>& offsets) const
{
    lag += (offsets[row] - d_offsets[row]) - (offsets[column] - d_offsets[column]);
    return column <= row ? d_pairs[row * (row + 1) / 2 + column][d_reach + lag]
                         : std::conj(d_pairs[column * (column + 1) / 2 + row][d_reach - lag]);
}

std::vector<double> dispersion_meter::profile(const std::vector<int>& offsets) const
{
    const int size = static_cast<int>(offsets.size());
    const auto covariance = [&](int lag) {
        Eigen::MatrixXcf matrix(size, size);
        for (int row = 0; row < size; ++row)
            for (int column = 0; column < size; ++column)
                matrix(row, column) = correlation(row, column, lag, offsets);
        return matrix;
    };
    const Eigen::MatrixXcf identity = Eigen::MatrixXcf::Identity(size, size);
    const Eigen::MatrixXcf loaded = covariance(0) + loading * identity;
    const Eigen::MatrixXcf whitener = loaded.llt().matrixL().solve(identity);

    std::vector<double> dispersions;
    for (int lag = 1; lag <= d_max_lag; ++lag) {
        const Eigen::MatrixXcf white = whitener * covariance(lag) * whitener.adjoint();
        dispersions.push_back((white * white.adjoint() - white.adjoint() * white).squaredNorm());
    }
    return dispersions;
}

double dispersion_meter::total(const std::vector<int>& offsets) const
{
    const std::vector<double> dispersions = profile(offsets);
    return std::accumulate(dispersions.begin(), dispersions.end(), 0.0);
}

double dispersion_meter::chance_level() const
{
    // Each of the matrix's entries errs with a variance of one over the independent samples.
    const int size = static_cast<int>(d_offsets.size());
    double samples_alike = 1;
    for (int antenna = 0; antenna < size; ++antenna)
        for (int lag = 1; lag <= d_reach; ++lag)
            samples_alike += 2.0 * std::norm(correlation(antenna, antenna, lag, d_offsets)) / size;
    return chance_margin * size * size * samples_alike / std::max(d_length, 1);
}

} // namespace gr::bca::frontend
