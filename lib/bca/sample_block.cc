// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/sample_block.h"

#include "kernels/matrix.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::bca {

void sample_block::resize(int rows, std::size_t length)
{
    const bool all_kept = length == samples.length() && count == static_cast<double>(length);
    samples.resize(rows, length);
    if (!all_kept) {
        kept.assign(samples.padded(), 0);
        std::fill_n(kept.begin(), length, 1.0F);
        count = static_cast<double>(length);
    }
}

void sample_block::mix(const matrix_view& weights,
                       const complex* offsets,
                       kernels::planar& outputs) const
{
    static const std::array<complex, kernels::max_rows> no_offsets{};
    const int output_count = static_cast<int>(weights.rows());
    eigen_assert(weights.outerStride() == weights.rows() && weights.cols() == rows());
    outputs.resize(output_count, length());
    kernels::mix({ weights.data(), offsets != nullptr ? offsets : no_offsets.data(), output_count },
                 samples, kept.data(), outputs);
}

void sample_block::correlate(const kernels::planar& signals, matrix& mean) const
{
    mean.resize(signals.rows(), rows());
    kernels::correlate(signals, samples, mean.data(), signals.rows());
    mean *= 1 / count;
}

void sample_block::assign(const matrix& columns, int rail_count)
{
    rails = rail_count;
    resize(static_cast<int>(columns.rows()), columns.cols());
    for (int i = 0; i < rows(); ++i) {
        const kernels::mutable_signal row = samples.mutable_row(i);
        for (Eigen::Index n = 0; n < columns.cols(); ++n) {
            row.re[n] = static_cast<float>(columns(i, n).real());
            row.im[n] = static_cast<float>(columns(i, n).imag());
        }
    }
}

void sample_block::assign_excerpt(const sample_block& whole, std::size_t most)
{
    // Short runs make the most of an oversampled signal; a cache line is the shortest that is fast.
    constexpr std::size_t run = 16;
    const bool all = whole.length() <= most;
    const std::size_t runs = all ? 1 : most / run;
    const std::size_t run_length = all ? whole.length() : run;
    rails = whole.rails;
    resize(whole.rows(), runs * run_length);
    const auto copy = [&](const float* from, float* to) {
        for (std::size_t k = 0; k < runs; ++k) {
            std::copy_n(from + k * whole.length() / runs, run_length, to + k * run_length);
        }
    };
    for (int i = 0; i < rows(); ++i) {
        copy(whole.samples.row(i).re, samples.mutable_row(i).re);
        copy(whole.samples.row(i).im, samples.mutable_row(i).im);
    }
    copy(whole.kept.data(), kept.data());
    count = std::accumulate(kept.begin(), kept.end(), 0.0);
}

matrix sample_block::to_matrix() const
{
    matrix columns(rows(), static_cast<Eigen::Index>(count));
    for (int i = 0; i < rows(); ++i) {
        const kernels::signal row = samples.row(i);
        Eigen::Index column = 0;
        for (std::size_t n = 0; n < length(); ++n) {
            if (kept[n] != 0) {
                columns(i, column++) = { row.re[n], row.im[n] };
            }
        }
    }
    return columns;
}

} // namespace gr::bca
