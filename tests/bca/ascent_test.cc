// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/soft_ascent.h"
#include "boxes.h"

#include <gtest/gtest.h>

#include <tuple>
#include <vector>

namespace gr::bca::test {
namespace {

constexpr int size = 3;
constexpr int count = 4096;
constexpr int lowest_octave = 2;
constexpr int highest_octave = 5;

matrix random_start(int rails, unsigned stream = 2)
{
    matrix start = gaussian(size, size, rails, stream);
    orthonormalise_rows(start);
    return start;
}

matrix climb_softly(const whitened_sources& data, objective kind, matrix weights)
{
    soft_ascent soft(kind);
    for (int octaves = lowest_octave; octaves <= highest_octave; ++octaves) {
        const double before = soft.evaluate(data.block, weights, octaves);
        soft.climb(data.block, weights, octaves, 100);
        // Rows come back at unit norm, which changes the value by the rounding of floats.
        EXPECT_GT(soft.evaluate(data.block, weights, octaves), before - 1e-5) << octaves;
    }
    return weights;
}

//! BPSK makes local maxima, in which one start in some tens ends.
matrix best_of_three_climbs(const whitened_sources& data, objective kind)
{
    matrix best;
    double highest = -HUGE_VAL;
    for (unsigned stream = 10; stream < 13; ++stream) {
        const matrix end = climb_softly(data, kind, random_start(2, stream));
        if (const double value = soft_ascent(kind).evaluate(data.block, end, highest_octave);
            value > highest) {
            highest = value;
            best = end;
        }
    }
    return best;
}

//! Whatever the outputs' phases.
double worst_leak(const whitened_sources& data, const matrix& weights)
{
    const matrix response = times(weights, inverse(data.colouring)).rowwise().normalized();
    return 1 - response.cwiseAbs2().colwise().maxCoeff().minCoeff();
}

class each_objective : public testing::TestWithParam<std::tuple<objective, int>>
{
protected:
    const objective kind = std::get<0>(GetParam());
    const int rails = std::get<1>(GetParam());
    const whitened_sources data{ level_sources(size, count, rails, 2, 1), rails };
};

INSTANTIATE_TEST_SUITE_P(real_and_complex,
                         each_objective,
                         testing::Combine(testing::ValuesIn(all_objectives),
                                          testing::Values(1, 2)));

TEST_P(each_objective, rises_under_its_subgradient_to_the_value_at_a_separator)
{
    bca_objective box(data.block, kind, 1);
    std::vector<double> values;
    ascend(box, random_start(rails), geometric_steps(0.1, 1e-4, 1000),
           [&](const matrix&, double value) { values.push_back(value); });
    // A subgradient method rises on the whole, not at each step.
    EXPECT_GT(values.back(), values.front());
    EXPECT_NEAR(values.back(), box.evaluate(data.colouring), 0.01);
}

TEST_P(each_objective, rises_under_its_soft_ascent_to_a_separator)
{
    soft_ascent soft(kind);
    const matrix start = random_start(rails);
    const matrix end = climb_softly(data, kind, start);
    EXPECT_GT(soft.evaluate(data.block, end, highest_octave),
              soft.evaluate(data.block, start, highest_octave));
    EXPECT_LT(worst_leak(data, end), 0.01);
}

TEST_P(each_objective, is_the_limit_of_its_soft_form)
{
    // Every corner occurs, so that a soft range is the true one within the k-th root of its share.
    constexpr int octaves = 12;
    const whitened_sources box_corners(corners(2, rails), rails);
    const auto difference = [&](unsigned stream) {
        bca_objective box(box_corners.block, kind, 1);
        // One output, which is at its best scale whatever that is.
        const matrix row = gaussian(1, 2, rails, stream).normalized();
        return soft_ascent(kind).evaluate(box_corners.block, row, octaves) -
               box.evaluate(row) / rails;
    };
    EXPECT_NEAR(difference(3), difference(4), 0.01);
}

TEST(soft_ascent, weighs_unequal_rails_as_each_objective_does)
{
    // Binary rails of amplitude 2 and 1, against the same power shared equally.
    const auto value = [](objective kind, double re, double im) {
        sample_block block;
        block.assign(matrix{ { { re, im }, { re, -im }, { -re, im }, { -re, -im } } }, 2);
        return soft_ascent(kind).evaluate(block, matrix::Ones(1, 1), 6);
    };
    const double equal = std::sqrt(2.5);
    const auto shrinkage = [&](objective kind) {
        return std::exp(value(kind, 2, 1) - value(kind, equal, equal));
    };
    // J1 and J2INF are softened by a few per cent.
    EXPECT_NEAR(shrinkage(objective::J1), equal / M_SQRT2, 0.04);
    EXPECT_GT(shrinkage(objective::J1), shrinkage(objective::J21));
    EXPECT_NEAR(shrinkage(objective::J21), 2 * equal / 3, 1e-5);
    EXPECT_NEAR(shrinkage(objective::J22), 1, 1e-5);
    EXPECT_NEAR(shrinkage(objective::J2INF), equal / 2, 0.01);
}

TEST(soft_ascent, separates_noiseless_bpsk_from_qpsk_with_each_objective)
{
    matrix sources = level_sources(size, count, 2, 2, 5);
    sources.row(0) = level_sources(1, count, 1, 2, 6);
    const whitened_sources data(sources, 2);
    for (const objective kind : all_objectives) {
        soft_ascent soft(kind);
        // At the separator one rail is empty.
        EXPECT_LT(std::abs(soft.evaluate(data.block, data.colouring, highest_octave)), 2 * size);
        EXPECT_LT(soft.gradient().norm(), size);
        EXPECT_LT(worst_leak(data, best_of_three_climbs(data, kind)), 0.01)
            << static_cast<int>(kind);
    }
}

TEST(soft_ascent, j1_separates_sources_that_are_all_bpsk)
{
    const whitened_sources data(level_sources(size, count, 1, 2, 7), 2);
    EXPECT_LT(worst_leak(data, best_of_three_climbs(data, objective::J1)), 0.01);
}

} // namespace
} // namespace gr::bca::test
