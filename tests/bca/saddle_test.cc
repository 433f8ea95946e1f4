// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/ties.h"
#include "boxes.h"

#include <gtest/gtest.h>

#include <bitset>
#include <vector>

namespace gr::bca::test {
namespace {

//! Sylvester's, with rows of unit l1 norm.
matrix hadamard(int size)
{
    return matrix::NullaryExpr(size, size, [size](Eigen::Index i, Eigen::Index j) {
        return complex(std::bitset<8>(i & j).count() % 2 == 0 ? 1 : -1) / complex(size);
    });
}

matrix powers_of_one_half(int size)
{
    matrix saddle = matrix::Zero(size, size);
    for (int row = 0; row < size; ++row) {
        const int used = row == 0 ? size : size + 1 - row;
        for (int j = 0; j < used; ++j) {
            saddle(row, j) = std::ldexp(1.0, std::max(j, 1) - used);
        }
        saddle(row, used - 1) *= row == 0 ? 1 : -1;
    }
    return saddle;
}

//! `saddle` leads from the sources to the outputs.
void expect_escape(const matrix& saddle, int rails)
{
    const int size = static_cast<int>(saddle.rows());
    const whitened_sources data(corners(size, rails), rails);
    const matrix start = std::sqrt(size) * times(saddle, data.colouring).normalized();
    for (const objective kind : all_objectives) {
        SCOPED_TRACE(testing::Message()
                     << "objective " << static_cast<int>(kind) << ", " << rails << " rails, from\n"
                     << saddle);
        bca_objective box(data.block, kind, 1);
        const double at_saddle = box.evaluate(start);
        EXPECT_LT(box.subgradient().norm(), 1e-5);

        const matrix end = ascend(box, start, geometric_steps(0.1, 1e-4, 1000));
        EXPECT_GT(box.evaluate(end), at_saddle);
        EXPECT_GT(data.worst_sir_db(end), 50);
    }
}

TEST(saddles, each_objective_leaves_the_hadamard_matrices)
{
    for (const int size : { 2, 4, 8 }) {
        expect_escape(hadamard(size), 1);
    }
    for (const int size : { 2, 4 }) {
        expect_escape(hadamard(size), 2);
    }
}

TEST(saddles, each_objective_leaves_the_powers_of_one_half)
{
    for (const int size : { 3, 4, 5, 6 }) {
        expect_escape(powers_of_one_half(size), 1);
    }
    for (const int size : { 3, 4 }) {
        expect_escape(powers_of_one_half(size), 2);
    }
}

TEST(saddles, each_objective_leaves_an_eighth_of_a_turn)
{
    expect_escape(complex(0.5, 0.5) * matrix::Identity(2, 2), 2);
}

TEST(saddles, a_perfect_separator_is_kept)
{
    const whitened_sources data(corners(3, 1), 1);
    for (const objective kind : all_objectives) {
        bca_objective box(data.block, kind, 1);
        const matrix end = ascend(box, data.colouring, geometric_steps(0.02, 1e-4, 40));
        EXPECT_GT(data.worst_sir_db(end), 60);
    }
}

TEST(ties, the_ends_of_a_face_share_its_score_however_often_they_occur)
{
    matrix samples(2, 7);
    samples.row(0) << 1, 1, 1, 1, 1, -1, 0;
    samples.row(1) << 2, 2, 2, 1, -1, 0, 5;
    sample_block block;
    block.assign(samples, 1);
    std::vector<float> score{ 2, 2, 2, 2, 2, -10, 0 };
    centre_ties(block, score.data());
    EXPECT_EQ(score, (std::vector<float>{ 5, 0, 0, 0, 5, -10, 0 }));
}

TEST(ties, a_crowded_face_keeps_its_mean)
{
    sample_block block;
    block.assign(uniform_sources(2, 1000, 1, 1), 1);
    std::vector<float> score(1000, 1);
    centre_ties(block, score.data());
    EXPECT_EQ(score, std::vector<float>(1000, 1));
}

} // namespace
} // namespace gr::bca::test
