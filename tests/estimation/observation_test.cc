// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/moments.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

constexpr double rounding = 2e-6;

matrix covariance_of(const matrix& moments)
{
    matrix covariance;
    centre(moments, covariance);
    return covariance;
}

TEST(observation, keeps_the_covariance_under_any_scale_and_strong_dc)
{
    observation block(3, 2, true); // one for all, so that each inherits a wrong origin
    for (const float scale : { 1e9F, 1e-9F, 1.0F }) {
        for (const float dc : { 0.0F, 1000.0F }) {
            const streams antennas = (noise(3, 1000, 1).array() + sample(dc, -dc)) * scale;
            block.load(row_pointers(antennas).data(), 100, 777);
            const matrix expected = moments_of(antennas.middleCols(100, 777));
            EXPECT_LT(relative_error(block.moments().col(0), expected.col(0)), 1e-5);
            EXPECT_LT(relative_error(covariance_of(block.moments()), covariance_of(expected)),
                      rounding)
                << "scale " << scale << ", DC " << dc;
        }
    }
}

TEST(observation, takes_dc_for_signal_when_told_to_keep_it)
{
    const streams antennas = noise(2, 500, 1).array() + 2.0F;
    const matrix expected = moments_of(antennas).bottomRightCorner(2, 2);
    EXPECT_LT(relative_error(covariance_of(observe(antennas, false).moments()), expected),
              rounding);
}

TEST(observation, leaves_out_bad_samples_and_dropouts)
{
    for (int start = 10; start < 18; ++start) {
        streams antennas = noise(3, 200, 1).array() + 5.0F;
        antennas.middleCols(start, 8).setZero();
        antennas(0, start + 8) = NAN;
        antennas(1, start + 9) = { 0, -INFINITY };
        antennas(2, start + 10) = 1e30F;
        antennas.middleCols(100, 7).setZero(); // too short for a dropout
        streams good(3, 200 - 11);
        good << antennas.leftCols(start), antennas.rightCols(good.cols() - start);

        const observation block = observe(antennas);
        EXPECT_EQ(block.count(), good.cols());
        EXPECT_LT(relative_error(block.moments(), moments_of(good)), rounding);
    }
}

TEST(observation, has_invertible_moments_with_dead_and_duplicated_antennas)
{
    streams antennas = noise(4, 500, 1);
    antennas.row(1).setZero();
    antennas.row(3) = antennas.row(0);
    const matrix moments = observe(antennas).moments();
    whitener white;
    white.set(moments);
    EXPECT_TRUE(
        times_adjoint(times(white.transform(), moments), white.transform()).isIdentity(1e-6));
}

TEST(observation, rows_refer_to_the_inputs_as_they_came)
{
    const streams antennas = noise(3, 300, 1).array() + sample(4, 2);
    const matrix rows = random_matrix(2, 4, 2, 2);
    const matrix expected = times(rows, led_by_one(antennas));
    observation block = observe(antennas);

    sample_block outputs;
    block.mix(rows, outputs);
    EXPECT_LT(relative_error(outputs.to_matrix(), expected), rounding);

    matrix mean;
    block.correlate(outputs.samples, expected.rowwise().sum(), mean);
    EXPECT_LT(relative_error(mean, mean_product(expected, led_by_one(antennas))), rounding);
}

TEST(observation, emits_samples_left_out_too_and_zero_for_bad_ones)
{
    streams antennas = noise(3, 100, 1).array() + sample(4, 2);
    const matrix rows = random_matrix(2, 4, 2, 2);
    matrix expected = times(rows, led_by_one(antennas));
    antennas(1, 40) = NAN;
    expected.col(40).setZero();

    observation block = observe(antennas);
    block.leave_out({ 7, 99 });
    streams emitted(2, 100);
    block.emit(rows, row_pointers(emitted).data());
    EXPECT_LT(relative_error(emitted.cast<complex>(), expected), rounding);
}

} // namespace
} // namespace gr::bca::test
