// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/directions.h"

#include <gnuradio/bca/settings.h>

#include <Eigen/Eigenvalues>

#include <algorithm>

namespace gr::bca::survey {
namespace {

//! Steadies the power of an oversampled signal, and fits into the shortest packets.
constexpr Eigen::Index window_length = 256;
//! On and off differ by 10 dB; modulation and noise move a window's power by less.
constexpr double burst_contrast = 10;
//! The power while nothing is on: busy channels still pause this often.
constexpr double quiet_quantile = 0.05;
//! Fixed blocks serve transmissions that are longer than this.
constexpr std::size_t longest_burst = 16 * default_block_length / window_length;
//! Fewer are transmitters that come and go, not traffic.
constexpr int least_bursts = 3;
//! A channel that shares less than this of its power with any other hears noise alone,
constexpr double least_coherence = 1e-3;
//! if two others share this much.
constexpr double clear_coherence = 0.1;

Eigen::MatrixXcd window_at(const stretch& channels, Eigen::Index start, Eigen::Index length)
{
    Eigen::MatrixXcd window(length, static_cast<Eigen::Index>(channels.size()));
    for (Eigen::Index k = 0; k < window.cols(); ++k) {
        std::copy_n(channels[k].begin() + start, length, window.col(k).data());
    }
    return window;
}

Eigen::MatrixXcd covariance_of(const stretch& channels)
{
    const auto size = static_cast<Eigen::Index>(channels.size());
    const auto length = static_cast<Eigen::Index>(channels.front().size());
    Eigen::MatrixXcd sum = Eigen::MatrixXcd::Zero(size, size);
    for (Eigen::Index start = 0; start < length; start += window_length) {
        const Eigen::MatrixXcd window =
            window_at(channels, start, std::min(window_length, length - start));
        sum += window.adjoint().lazyProduct(window);
    }
    return sum / static_cast<double>(std::max<Eigen::Index>(length, 1));
}

std::vector<bool> isolated_channels(const Eigen::MatrixXcd& covariance)
{
    std::vector<double> best(covariance.rows());
    for (Eigen::Index i = 0; i < covariance.rows(); ++i) {
        for (Eigen::Index j = 0; j < covariance.rows(); ++j) {
            const double powers = covariance(i, i).real() * covariance(j, j).real();
            if (i != j && powers > 0) {
                best[i] = std::max(best[i], std::norm(covariance(i, j)) / powers);
            }
        }
    }
    const bool shared = *std::max_element(best.begin(), best.end()) > clear_coherence;
    std::vector<bool> isolated(best.size());
    std::transform(best.begin(), best.end(), isolated.begin(),
                   [&](double coherence) { return shared && coherence < least_coherence; });
    return isolated;
}

bool holds_bursts(const std::vector<double>& powers)
{
    std::vector<double> sorted = powers;
    std::sort(sorted.begin(), sorted.end());
    const double quiet =
        sorted[static_cast<std::size_t>(quiet_quantile * static_cast<double>(sorted.size()))];
    int bursts = 0;
    std::size_t windows_on = 0;
    for (const double power : powers) {
        // Ending at half the contrast in decibels keeps one burst from counting as several.
        if (power > quiet * (windows_on > 0 ? std::sqrt(burst_contrast) : burst_contrast)) {
            ++windows_on;
        } else {
            // An impulse lifts a single window.
            bursts += windows_on > 1 && windows_on <= longest_burst ? 1 : 0;
            windows_on = 0;
        }
    }
    return bursts >= least_bursts;
}

//! Each eigenvector is watched alone, so that a steady transmitter cannot hide weaker bursts.
bool is_bursty(const stretch& channels, const Eigen::MatrixXcd& eigenvectors)
{
    const auto length = static_cast<Eigen::Index>(channels.front().size());
    std::vector<std::vector<double>> powers(channels.size());
    for (Eigen::Index start = 0; start + window_length <= length; start += window_length) {
        const Eigen::MatrixXcd window = window_at(channels, start, window_length);
        for (Eigen::Index k = 0; k < eigenvectors.cols(); ++k) {
            powers[k].push_back((window * eigenvectors.col(k)).squaredNorm());
        }
    }
    return length >= window_length && std::any_of(powers.begin(), powers.end(), holds_bursts);
}

} // namespace

directions find_directions(const stretch& channels)
{
    const Eigen::MatrixXcd covariance = covariance_of(channels);
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXcd> solver(covariance);
    const Eigen::VectorXd descending = solver.eigenvalues().reverse().cwiseMax(0);
    return { { descending.begin(), descending.end() },
             isolated_channels(covariance),
             is_bursty(channels, solver.eigenvectors()) };
}

} // namespace gr::bca::survey
