// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/assignment.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace gr::bca {
namespace {

double total(const Eigen::MatrixXd& scores, const std::vector<int>& columns)
{
    double sum = 0;
    for (int row = 0; row < scores.rows(); ++row) {
        sum += scores(row, columns[row]);
    }
    return sum;
}

TEST(best_assignment, matches_brute_force_with_and_without_ties)
{
    std::mt19937 generator;
    for (int trial = 0; trial < 280; ++trial) {
        const int size = trial % 7;
        const int reach = trial % 2 == 0 ? 2 : 1'000'000;
        std::uniform_int_distribution<> score(-reach, reach);
        const Eigen::MatrixXd scores =
            Eigen::MatrixXd::NullaryExpr(size, size, [&] { return 1.0 * score(generator); });

        std::vector<int> order(size);
        std::iota(order.begin(), order.end(), 0);
        double best = -HUGE_VAL;
        do {
            best = std::max(best, total(scores, order));
        } while (std::next_permutation(order.begin(), order.end()));

        const std::vector<int> found = best_assignment(scores);
        ASSERT_TRUE(std::is_permutation(found.begin(), found.end(), order.begin(), order.end()));
        EXPECT_EQ(total(scores, found), best);
    }
}

} // namespace
} // namespace gr::bca
