// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/covariance.h"

#include <Eigen/Cholesky>
#include <volk/volk.h>

#include <algorithm>
#include <limits>

namespace gr::bca::frontend {
namespace {

//! Of an antenna's power: above the rounding of the sums.
constexpr double loading = 1e-4;

} // namespace

Eigen::MatrixXcd covariance_of(const stretch& antennas)
{
    const int size = static_cast<int>(antennas.size());
    std::size_t length = antennas.front().size();
    for (const auto& samples : antennas)
        length = std::min(length, samples.size());

    Eigen::VectorXcd means(size);
    Eigen::MatrixXcd covariance(size, size);
    const auto count = static_cast<double>(length);
    for (int row = 0; row < size; ++row) {
        const sample total =
            Eigen::VectorXcf::Map(antennas[row].data(), Eigen::Index(length)).sum();
        means(row) = std::complex<double>(total) / count;
        for (int column = 0; column <= row; ++column) {
            sample sum;
            volk_32fc_x2_conjugate_dot_prod_32fc(&sum, antennas[row].data(),
                                                 antennas[column].data(), length);
            covariance(row, column) =
                std::complex<double>(sum) / count - means(row) * std::conj(means(column));
            covariance(column, row) = std::conj(covariance(row, column));
        }
    }
    return covariance;
}

Eigen::ArrayXd unshared_power(const stretch& antennas)
{
    Eigen::MatrixXcd covariance = covariance_of(antennas);
    for (auto& power : covariance.diagonal())
        power = (1 + loading) * std::abs(power) + std::numeric_limits<float>::min();
    const auto identity = Eigen::MatrixXcd::Identity(covariance.rows(), covariance.cols());
    return covariance.llt().solve(identity).diagonal().real().array().inverse();
}

} // namespace gr::bca::frontend
