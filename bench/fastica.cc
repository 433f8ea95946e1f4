// SPDX-License-Identifier: GPL-3.0-or-later
#include "fastica.h"

#include "estimation/moments.h"
#include "estimation/survey.h"
#include "kernels/residual.h"

namespace gr::bca::bench {
namespace {

// The contrast's derivative, 1 / (1 + |z|^2), in the kernel's terms: (1 - t) / 2.
constexpr kernels::envelope_polynomial nonlinearity{ 0.5F, -0.5F };
// The customary ends: no row turns by more than this in 1 - cosine, or this many iterations.
constexpr double tolerance = 1e-4;
constexpr int most_iterations = 200;

//! (W W^H)^(-1/2) W
matrix nearest_unitary(const matrix& weights)
{
    const eigen_decomposition gram = decompose(times_adjoint(weights, weights));
    return times(gram.rows.adjoint(),
                 gram.values.cwiseSqrt().cwiseInverse().asDiagonal() * times(gram.rows, weights));
}

} // namespace

fastica::fastica(const separator_settings& settings)
    : d_sources(settings.num_outputs), d_block(settings.num_inputs, 2, settings.remove_dc)
{
}

void fastica::process(const sample* const* inputs, sample* const* outputs, std::size_t length)
{
    d_block.load(inputs, 0, length);
    const matrix& moments = d_block.moments();
    matrix covariance;
    centre(moments, covariance);
    const matrix whitening =
        array_survey{ decompose(covariance) }.whitening_rows(d_sources, moments);
    d_block.mix(whitening, d_whitened);

    matrix weights = d_rows.size() == 0
                         ? matrix::Identity(d_sources, d_sources)
                         : nearest_unitary(times_adjoint(times(d_rows, moments), whitening));
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const matrix next = iterate(weights);
        const double cosine =
            next.cwiseProduct(weights.conjugate()).rowwise().sum().cwiseAbs().minCoeff();
        weights = next;
        if (1 - cosine < tolerance) {
            break;
        }
    }
    multiply(weights, whitening, d_rows);
    d_block.emit(d_rows, outputs);
}

//! Each row w becomes mean(g z y^H) - mean(g + |z|^2 g') w.
matrix fastica::iterate(const matrix& weights)
{
    d_whitened.mix(weights, nullptr, d_outputs);
    Eigen::VectorXd slopes(d_sources);
    for (int i = 0; i < d_sources; ++i) {
        const kernels::envelope_sums sums =
            kernels::envelope_residual(d_outputs.row(i), nonlinearity, 1, d_outputs.mutable_row(i));
        slopes(i) = (sums.gain + sums.bend) / d_whitened.count;
    }
    matrix correlation;
    d_whitened.correlate(d_outputs, correlation);
    return nearest_unitary(correlation - slopes.asDiagonal() * weights);
}

} // namespace gr::bca::bench
