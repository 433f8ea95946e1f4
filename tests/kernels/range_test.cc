// SPDX-License-Identifier: GPL-3.0-or-later
#include "fixture.h"
#include "kernels/range.h"

#include <cmath>

namespace gr::bca::kernels {
namespace {

using reference::rail;

//! Centred, lopsided, beyond every sample, and with a face on the far side of zero.
constexpr faces face_cases[] = { { 0, 1.5F }, { 0.25F, 1 }, { 0, 3 }, { 1, 0.5F }, { -1, 0.5F } };

//! The real rail in steps of 1/16, so that many samples lie exactly on a face.
rail coarse_rail(const series& z)
{
    rail x;
    for (const complex value : z) {
        x.push_back(std::round(16 * value.real()) / 16);
    }
    return x;
}

series as_series(const rail& x) { return { x.begin(), x.end() }; }

TEST_P(kernel, find_extremes_wherever_they_lie)
{
    constexpr std::size_t length = 67;
    for (std::size_t n = 0; n < length; ++n) {
        for (const double sign : { 1, -1 }) {
            rail x(length, sign);
            x[n] = 5 * sign;
            const planar block = to_planar({ as_series(x) });
            const extremes found = find_extremes(block.row(0).re, block.padded());
            EXPECT_EQ(found.lowest, reference::find_extremes(x).lowest);
            EXPECT_EQ(found.highest, reference::find_extremes(x).highest);
        }
    }
}

TEST_P(kernel, sum_faces_and_count_faces)
{
    constexpr float band = 0.25F;
    for (const std::size_t length : awkward_lengths) {
        const rail x = coarse_rail(random_table(1, length)[0]);
        const planar block = to_planar({ as_series(x) });
        for (const faces where : face_cases) {
            SCOPED_TRACE(::testing::Message() << length << " samples about " << where.centre);
            const face_sums expected = reference::sum_faces(x, where, band);
            const face_sums found = sum_faces(block.row(0).re, block.padded(), where, band);
            EXPECT_EQ(found.upper_count, expected.upper_count);
            EXPECT_EQ(found.upper_sum, expected.upper_sum);
            EXPECT_EQ(found.lower_count, expected.lower_count);
            EXPECT_EQ(found.lower_sum, expected.lower_sum);
            EXPECT_EQ(found.band_count, expected.band_count);
            EXPECT_EQ(count_faces(block.row(0).re, block.padded(), where),
                      expected.upper_count + expected.lower_count);
        }
    }
}

TEST_P(kernel, score_faces_keeps_a_share_of_the_old_score_or_never_reads_it)
{
    for (const std::size_t length : awkward_lengths) {
        const table rows = random_table(2, length);
        const rail x = coarse_rail(rows[0]);
        const rail before = coarse_rail(rows[1]);
        for (const faces where : face_cases) {
            for (const float keep : { 0.0F, 0.5F }) {
                const face_score amounts{ 2, -3, keep };
                planar block = to_planar(
                    { as_series(x), keep == 0 ? series(length, NAN) : as_series(before) });
                const score_sums found = score_faces(block.row(0).re, block.padded(), where,
                                                     amounts, block.mutable_row(1).re);
                const series score = as_series(reference::score_faces(x, where, amounts, before));
                EXPECT_TRUE(agrees(block.row(1), score));
                EXPECT_TRUE(same_sum(found.sum, reference::sum(score), length));
                EXPECT_TRUE(same_sum(found.energy, reference::inner(score, score), length));
            }
        }
    }
}

TEST_P(kernel, score_softly_at_every_order)
{
    for (const std::size_t length : awkward_lengths) {
        const rail x = coarse_rail(random_table(1, length)[0]);
        const auto count = static_cast<double>(length);
        for (int octaves = 1; octaves <= 6; ++octaves) {
            SCOPED_TRACE(::testing::Message() << length << " samples, octave " << octaves);
            planar block = to_planar({ as_series(x), series(length, NAN) });
            float* score = block.mutable_row(1).re;
            const soft_reach found =
                score_softly(block.row(0).re, block.padded(), count, octaves, score);
            const soft_reach expected = reference::reach_softly(x, count, octaves);
            EXPECT_NEAR(found.upper, expected.upper, 1e-5);
            EXPECT_NEAR(found.lower, expected.lower, 1e-5);
            EXPECT_TRUE(
                agrees(block.row(1), as_series(reference::score_softly(x, count, octaves)), 1e-4));
        }
    }
}

TEST(reference, the_soft_score_is_the_gradient_of_the_soft_range)
{
    constexpr double step = 1e-6;
    constexpr double count = 5;
    constexpr int octaves = 3;
    const rail x{ 0.9, -1.2, 1.1, -0.8, 0.3 };
    const rail score = reference::score_softly(x, count, octaves);
    for (std::size_t n = 0; n < x.size(); ++n) {
        const auto range = [&](double move) {
            rail moved = x;
            moved[n] += move;
            const soft_reach reach = reference::reach_softly(moved, count, octaves);
            return reach.upper + reach.lower;
        };
        EXPECT_NEAR(score[n], count * (range(step) - range(-step)) / (2 * step), 1e-6);
    }
}

} // namespace
} // namespace gr::bca::kernels
