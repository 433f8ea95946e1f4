// SPDX-License-Identifier: GPL-3.0-or-later
#include "fastica.h"

#include "estimation/linear_algebra.h"
#include "estimation/subspace.h"

namespace gr::bca::bench {
namespace {

// The customary ends: no row turns by more than this in 1 - cosine, or this many iterations.
constexpr double tolerance = 1e-4;
constexpr int most_iterations = 200;

//! Each row w becomes mean(g z y^H) - mean(g + |z|^2 g') w, where g = 1 / (1 + |z|^2).
matrix iterate(const matrix& weights, const waveforms& whitened)
{
    waveforms outputs = combine(weights, whitened);
    Eigen::VectorXd slopes(weights.rows());
    for (Index k = 0; k < outputs.cols(); ++k) {
        const Eigen::ArrayXf g = (1 + outputs.col(k).abs2()).inverse();
        slopes(k) = g.square().mean();
        weigh(outputs.col(k), g);
    }
    return nearest_unitary(cross_sum(outputs, whitened) / static_cast<double>(whitened.rows()) -
                           slopes.asDiagonal() * weights);
}

} // namespace

fastica::fastica(const separator_settings& settings)
    : d_antennas(settings.num_inputs), d_sources(settings.num_outputs)
{
}

block_report
fastica::process(const sample* const* inputs, sample* const* outputs, std::size_t length)
{
    const signal_set block(inputs, d_antennas, static_cast<Index>(length));
    const auto count = static_cast<double>(length);
    column_vector mean(d_antennas);
    for (Index k = 0; k < d_antennas; ++k) {
        mean(k) = block[k].mean();
    }
    const matrix covariance = gram(block) / count - times_adjoint(mean, mean);
    const matrix whitening = split_subspace(covariance, count, 1).whitener(d_sources);
    const waveforms whitened = combine(whitening, block, -times(whitening, mean));

    matrix weights = d_rows.size() == 0
                         ? matrix::Identity(d_sources, d_sources)
                         : nearest_unitary(times_adjoint(times(d_rows, covariance), whitening));
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const matrix next = iterate(weights, whitened);
        const double cosine =
            next.cwiseProduct(weights.conjugate()).rowwise().sum().cwiseAbs().minCoeff();
        weights = next;
        if (1 - cosine < tolerance) {
            break;
        }
    }
    multiply(weights, whitening, d_rows);
    combine(d_rows, block, -times(d_rows, mean), outputs);
    return { length, {} };
}

} // namespace gr::bca::bench
