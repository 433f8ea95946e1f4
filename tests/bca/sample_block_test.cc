// SPDX-License-Identifier: GPL-3.0-or-later
#include "boxes.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

constexpr double rounding = 1e-6;

void drop(sample_block& block, std::size_t index)
{
    block.leave_out(index);
    for (int i = 0; i < block.rows(); ++i) {
        block.samples.mutable_row(i).re[index] = block.samples.mutable_row(i).im[index] = 0;
    }
}

TEST(sample_block, mixes_and_correlates_only_the_samples_kept)
{
    const matrix columns = gaussian(3, 50, 2, 1);
    sample_block block;
    block.assign(columns, 2);
    drop(block, 0);
    drop(block, 49);
    drop(block, 49);
    const matrix kept = columns.middleCols(1, 48);
    EXPECT_LT(relative_error(block.to_matrix(), kept), rounding);

    const matrix weights = gaussian(2, 3, 2, 2);
    const Eigen::VectorXcd offsets = gaussian(2, 1, 2, 3);
    kernels::planar outputs;
    matrix mean;
    block.mix(weights, offsets.data(), outputs);
    block.correlate(outputs, mean);
    const matrix expected = times(weights, kept).colwise() + offsets;
    EXPECT_LT(relative_error(mean, mean_product(expected, kept)), rounding);

    block.assign(columns, 2);
    EXPECT_LT(relative_error(block.to_matrix(), columns), rounding);
}

TEST(sample_block, an_excerpt_is_spread_over_the_block_and_leaves_out_what_it_does)
{
    constexpr int length = 1000;
    sample_block whole;
    whole.assign(Eigen::RowVectorXd::LinSpaced(length, 1, length).cast<complex>(), 1);
    drop(whole, 0);

    sample_block excerpt;
    excerpt.assign_excerpt(whole, 170);
    const Eigen::ArrayXd times = excerpt.to_matrix().real().transpose();
    EXPECT_LE(excerpt.length(), 170);
    EXPECT_EQ(excerpt.count, excerpt.length() - 1);
    EXPECT_EQ(excerpt.rails, 1);
    EXPECT_NEAR(times.mean(), length / 2.0, length / 10.0);
    EXPECT_TRUE((times.tail(times.size() - 1) > times.head(times.size() - 1)).all());

    excerpt.assign_excerpt(whole, length);
    EXPECT_EQ(excerpt.to_matrix(), whole.to_matrix());
}

} // namespace
} // namespace gr::bca::test
