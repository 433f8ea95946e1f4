// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/box_search.h"

#include "bca/ascent.h"
#include "bca/soft_ascent.h"
#include "estimation/linear_algebra.h"
#include "estimation/work.h"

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

matrix random_rotation(int size, unsigned seed = 0)
{
    return nearest_unitary(random_matrix(size, size, 2, seed));
}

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
    // Few samples make local maxima, and leave time to try again.
    constexpr int most_starts = 6;
    const int starts =
        block.rows() == 1
            ? 1
            : std::clamp(static_cast<int>(1024 / (block.count * block.rows())), 1, most_starts);
    soft_ascent ascent(settings.objective);
    matrix weights;
    double highest = 0;
    for (int start = 0; start < starts; ++start) {
        matrix trial = random_rotation(block.rows(), start);
        // Power means of order 4, 16 and 64.
        for (const int octaves : { 2, 4, 6 }) {
            if (start % 2 == 0 || octaves > 2) {
                ascent.climb(block, trial, octaves, evaluations);
                count_work(block.rows() *
                           (20'000 + static_cast<Index>(block.count) * (20 + 3 * block.rows())));
            }
        }
        if (const double value = ascent.evaluate(block, trial, 4); start == 0 || value > highest) {
            weights = trial;
            highest = value;
        }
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
