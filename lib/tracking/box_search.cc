// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/box_search.h"

#include "bca/ascent.h"
#include "bca/soft_ascent.h"
#include "estimation/linear_algebra.h"

namespace gr::bca {
namespace {

sample_block to_block(const waveforms& signals)
{
    sample_block block;
    block.resize(static_cast<int>(signals.cols()), signals.rows());
    for (int k = 0; k < block.rows(); ++k) {
        const kernels::mutable_signal row = block.samples.mutable_row(k);
        Eigen::ArrayXf::Map(row.re, signals.rows()) = signals.col(k).real();
        Eigen::ArrayXf::Map(row.im, signals.rows()) = signals.col(k).imag();
    }
    for (Index n = 0; n < signals.rows(); ++n) {
        if (signals(n, 0) == sample()) {
            block.leave_out(n);
        }
    }
    return block;
}

matrix random_rotation(int size) { return nearest_unitary(random_matrix(size, size, 2, 0)); }

box_solution climb(const sample_block& block,
                   const matrix& start,
                   const step_rule& rule,
                   const tracking_settings& settings)
{
    bca_objective objective(block, settings.objective, settings.alpha);
    double value = 0;
    const matrix weights = ascend(objective, balance(objective, start), rule,
                                  [&](const matrix&, double now) { value = now; });
    return { weights, objective.midpoints(), objective.alphas(), value };
}

} // namespace

box_solution search_box(const waveforms& whitened, const tracking_settings& settings)
{
    // Enough to bring every leak below -20 dB, from where the models take over.
    constexpr std::size_t most_samples = 4096;
    constexpr int evaluations = 60;
    sample_block block;
    block.assign_excerpt(to_block(whitened), most_samples);
    matrix weights = random_rotation(block.rows());
    soft_ascent ascent(settings.objective);
    // Power means of order 4, 16 and 64. Few samples cannot tell a range from its highest sample.
    for (const int octaves : { 2, 4, 6 }) {
        ascent.climb(block, weights, octaves, evaluations);
    }
    return climb(block, weights, geometric_steps(0.003, 0.001, 4), settings);
}

box_solution
iterate_box(const waveforms& whitened, const matrix& start, const tracking_settings& settings)
{
    // The first step has to cover what the start may be off by, and the last sets the noise that
    // the iteration leaves: -60 dB.
    const sample_block block = to_block(whitened);
    return start.size() > 0 ? climb(block, start, geometric_steps(0.02, 0.001, 30), settings)
                            : climb(block, random_rotation(block.rows()),
                                    geometric_steps(0.3, 0.001, 600), settings);
}

} // namespace gr::bca
