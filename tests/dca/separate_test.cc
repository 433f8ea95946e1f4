// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/geometry.h"
#include "dca/separate.h"
#include "scenes.h"

#include <gtest/gtest.h>

namespace gr::bca::dca::testing {
namespace {

using Eigen::MatrixXd;

constexpr unsigned streams = 4;

extremum kind_at(const scene& mixed, const separation& found, Eigen::Index source)
{
    Eigen::Index nearest = 0;
    (found.rows() * mixed.truth.row(source).transpose()).cwiseAbs().maxCoeff(&nearest);
    return found.components[nearest].kind;
}

void expect_usable(const MatrixXd& whitened, const contrast_function& contrast)
{
    const MatrixXd rows = separate(whitened, contrast).rows();
    ASSERT_EQ(rows.rows(), whitened.rows());
    EXPECT_TRUE(rows.rowwise().norm().isOnes(1e-6));
    EXPECT_GT(decompose(rows * rows.transpose()).values.minCoeff(), 1e-6);
}

TEST(separate, finds_independent_sources_of_unlike_families_with_every_contrast)
{
    for (unsigned stream = 0; stream < streams; ++stream) {
        generator random(stream, 3000);
        const scene mixed = random.mix(random.assorted(2 + 2 * stream));
        for (const auto& contrast : { non_gaussianity, entropy })
            EXPECT_GT(mixed.worst_sir_db(separate(mixed.whitened, contrast).rows()), 18) << stream;
        // A few samples in the exponential source's tail decide its moments.
        for (const auto& contrast : { moment(3), moment(4) })
            EXPECT_GT(mixed.worst_sir_db(separate(mixed.whitened, contrast).rows()), 10) << stream;
    }
}

TEST(separate, finds_abundances_although_they_are_not_orthogonal)
{
    for (unsigned stream = 0; stream < streams; ++stream) {
        generator random(stream, 8000);
        const scene mixed = random.mix(random.abundances(2 + stream, 4 + stream));
        ASSERT_LT(mixed.truth.row(0).dot(mixed.truth.row(1)), -0.12);
        // The worst of five is near 28 dB, and its error has four degrees of freedom.
        for (const auto& contrast : { non_gaussianity, entropy })
            EXPECT_GT(mixed.worst_sir_db(separate(mixed.whitened, contrast).rows()), 22) << stream;
    }
}

TEST(separate, prefers_correlated_sources_to_their_sum_and_difference)
{
    // The sum and the difference obey the law exactly, and these sources only roughly.
    for (unsigned stream = 0; stream < streams; ++stream) {
        generator random(stream, 4000);
        const MatrixXd shared = random.gaussian(1).replicate(2, 1);
        const MatrixXd sources = (random.gaussian(2) + 1.5 * shared).array().tanh();
        const scene mixed = random.mix(sources);
        EXPECT_GT(mixed.worst_sir_db(separate(mixed.whitened, non_gaussianity).rows()), 15)
            << stream;
    }
}

TEST(separate, uncorrelated_sources_correct_each_other)
{
    // The binary source's direction is exact, and fixes the other's better than its own tails do.
    double gain_db = 0;
    // One trial scatters by some 9 dB, and so their mean by 0.5 dB.
    constexpr unsigned trials = 320;
    for (unsigned stream = 0; stream < trials; ++stream) {
        generator random(stream, 2000);
        const scene mixed = random.mix(stack(random.binary(1), random.laplace(1)));
        const component alone =
            find_extremum(moment(4), mixed.whitened, mixed.truth.row(1), extremum::MAXIMUM);
        const separation found = update(mixed.whitened, moment(4), mixed.truth);
        gain_db += (mixed.worst_sir_db(found.rows()) - mixed.sir_db(alone.direction)) / trials;
    }
    EXPECT_GT(gain_db, 3);
}

TEST(separate, chooses_maximum_or_minimum_for_each_source)
{
    generator random(1, 4000);
    const scene mixed = random.mix(random.assorted(2));
    const separation found = separate(mixed.whitened, moment(4));
    EXPECT_EQ(kind_at(mixed, found, 0), extremum::MINIMUM); // uniform
    EXPECT_EQ(kind_at(mixed, found, 1), extremum::MAXIMUM); // Laplace
}

TEST(separate, finds_the_source_at_a_minimum_of_non_gaussianity)
{
    // Caiafa's Fig. 3d: two mixtures are less Gaussian than either source, but break the law.
    unsigned minima = 0;
    for (unsigned stream = 0; stream < streams; ++stream) {
        generator random(stream, 16000);
        MatrixXd sources = random.uniform(2);
        sources.row(0).array() *= sources.row(1).array();
        const scene mixed = random.mix(sources);
        const separation found = separate(mixed.whitened, non_gaussianity);
        EXPECT_GT(mixed.worst_sir_db(found.rows()), 14) << stream;
        EXPECT_EQ(kind_at(mixed, found, 1), extremum::MAXIMUM);
        minima += kind_at(mixed, found, 0) == extremum::MINIMUM ? 1 : 0;
    }
    // The floor of that valley is flat enough for sampling noise to raise a small maximum on it.
    EXPECT_GE(minima, streams / 2);
}

TEST(separate, passes_over_the_spurious_extrema_of_discrete_sources)
{
    for (unsigned stream = 0; stream < 30; ++stream) {
        generator random(stream, 500);
        const scene mixed = random.mix(random.binary(3 + stream % 3));
        for (const auto& contrast : { non_gaussianity, entropy })
            EXPECT_GT(mixed.worst_sir_db(separate(mixed.whitened, contrast).rows()), 40) << stream;
    }
}

TEST(separate, leaves_a_gaussian_source_the_remaining_direction)
{
    constexpr unsigned trials = 16;
    unsigned left_alone = 0;
    for (unsigned stream = 0; stream < trials; ++stream) {
        generator random(stream, 4000);
        const scene mixed = random.mix(stack(random.gaussian(1), random.uniform(2)));
        const separation found = separate(mixed.whitened, non_gaussianity);
        if (kind_at(mixed, found, 0) == extremum::NONE) {
            ++left_alone;
            EXPECT_GT(mixed.worst_sir_db(found.rows()), 23) << stream;
        }
    }
    // An extremum counts from one deviation above noise, which chance reaches one time in six.
    EXPECT_GE(left_alone, trials / 2);
}

TEST(separate, repeats_itself_and_reports_the_contrast_of_each_row)
{
    generator random(4, 500);
    const MatrixXd data = random.mix(random.assorted(3)).whitened;
    const separation found = separate(data, entropy);
    EXPECT_EQ(found.rows(), separate(data, entropy).rows());
    for (const component& each : found.components)
        EXPECT_NEAR(each.value, contrast_value(entropy, data.transpose() * each.direction), 1e-12);
}

TEST(update, ends_where_the_search_does)
{
    generator random(5, 8000);
    const scene mixed = random.mix(random.abundances(3, 5));
    const separation cold = separate(mixed.whitened, non_gaussianity);
    const separation warm = update(mixed.whitened, non_gaussianity, 7 * mixed.truth);
    EXPECT_TRUE(warm.rows().cwiseAbs().isApprox(cold.rows().cwiseAbs(), 1e-4));
}

TEST(update, replaces_repeated_empty_and_missing_rows)
{
    generator random(6, 2000);
    const scene mixed = random.mix(random.uniform(2));
    const MatrixXd repeated = mixed.truth.row(0).replicate(2, 1);
    const MatrixXd zeros = MatrixXd::Zero(2, 2);
    // One error of variance about 1 / 2000, which is four deviations out at 21 dB.
    for (const MatrixXd& rows : { repeated, zeros, MatrixXd(repeated.topRows(1)) }) {
        for (const auto& contrast : { non_gaussianity, entropy, moment(4) })
            EXPECT_GT(mixed.worst_sir_db(update(mixed.whitened, contrast, rows).rows()), 20)
                << rows;
    }
}

TEST(separate, gives_independent_unit_rows_where_there_is_nothing_to_find)
{
    generator random(7, 16);
    const MatrixXd impulse = MatrixXd::Identity(2, 16);
    for (const auto& contrast : { non_gaussianity, entropy, moment(0.1), moment(32) }) {
        for (const Eigen::Index size : { 1, 2, 15 })
            expect_usable(random.mix(random.gaussian(size)).whitened, contrast);
        expect_usable(random.mix(impulse).whitened, contrast);
        expect_usable(MatrixXd::Zero(3, 16), contrast);
        expect_usable(MatrixXd::Ones(3, 16), contrast);
        expect_usable(1e30 * random.gaussian(3), contrast);
    }
}

TEST(separate, takes_64_sources)
{
    generator random(8, 80);
    expect_usable(random.mix(random.gaussian(64)).whitened, non_gaussianity);
}

} // namespace
} // namespace gr::bca::dca::testing
