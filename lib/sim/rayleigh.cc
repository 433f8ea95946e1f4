// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/rayleigh.h"

#include <Eigen/Core>
#include <Eigen/SVD>

namespace gr::bca::sim {
namespace {

//! Enough for the envelope to look Rayleigh.
constexpr int num_waves = 8;

} // namespace

std::vector<sample>
rayleigh_matrix(int rows, int columns, double max_condition, random_stream& random)
{
    // Drawing again until the bound holds would take for ever with large square matrices, so the
    // weak singular values are raised instead. The real form of the matrix has each of them twice,
    // and a real square decomposition compiles in a fraction of the time.
    const Eigen::Index half = std::max(rows, columns);
    Eigen::MatrixXd real_form = Eigen::MatrixXd::Zero(2 * half, 2 * half);
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column) {
            const std::complex<double> gain = random.complex_normal();
            real_form(row, column) = real_form(half + row, half + column) = gain.real();
            real_form(half + row, column) = gain.imag();
            real_form(row, half + column) = -gain.imag();
        }
    const Eigen::JacobiSVD<Eigen::MatrixXd, Eigen::NoQRPreconditioner> svd(
        real_form, Eigen::ComputeFullU | Eigen::ComputeFullV);
    const double floor = svd.singularValues()(0) / max_condition;

    std::vector<sample> gains;
    for (int row = 0; row < rows; ++row)
        for (int column = 0; column < columns; ++column) {
            std::complex<double> gain = 0;
            for (int k = 0; k < 2 * std::min(rows, columns); ++k)
                gain += std::complex<double>(svd.matrixU()(row, k), svd.matrixU()(half + row, k)) *
                        (std::max(svd.singularValues()(k), floor) * svd.matrixV()(column, k));
            gains.emplace_back(gain);
        }
    return gains;
}

fading_gain::fading_gain(sample initial, double doppler, random_stream& random)
    : d_waves(doppler > 0 ? num_waves : 1)
{
    const auto count = static_cast<double>(d_waves.size());
    std::complex<double> excess = -std::complex<double>(initial);
    for (wave& one : d_waves) {
        one = { random.complex_normal() / std::sqrt(count),
                two_pi * doppler * random.phasor().real() };
        excess += one.amplitude;
    }
    for (wave& one : d_waves)
        one.amplitude -= excess / count;
    if (d_waves.size() == 1)
        d_waves.front().amplitude = initial; // exactly, so that a given zero stays zero
}

sample fading_gain::at(double time) const
{
    std::complex<double> sum = 0;
    for (const wave& one : d_waves)
        sum += times(one.amplitude, std::polar(1.0, one.frequency * time));
    return sample(sum);
}

} // namespace gr::bca::sim
