// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/quality.h"
#include "dca/separate.h"
#include "scenes.h"

#include <gtest/gtest.h>

namespace gr::bca::dca::testing {
namespace {

using Eigen::MatrixXd;

double decibels(double ratio) { return 10 * std::log10(ratio); }

output_quality assess_first(const scene& mixed)
{
    return assess(mixed.whitened, non_gaussianity, mixed.truth.row(0));
}

TEST(quality, interference_predicts_the_mean_error_of_the_directions)
{
    for (const auto& contrast : { non_gaussianity, entropy, moment(3) }) {
        double predicted = 0;
        double actual = 0;
        for (unsigned stream = 0; stream < 20; ++stream) {
            generator random(stream, 2000);
            const scene mixed = random.mix(random.uniform(3));
            const extremum kind = contrast.kind == bca::contrast::NON_GAUSSIANITY
                                      ? extremum::MAXIMUM
                                      : extremum::MINIMUM;
            for (const auto& source : mixed.truth.rowwise()) {
                const component each = find_extremum(contrast, mixed.whitened, source, kind);
                predicted += assess(mixed.whitened, contrast, each.direction).interference;
                actual += std::pow(10, -mixed.sir_db(each.direction) / 10);
            }
        }
        // The sum of 120 squared errors has a deviation of 0.6 dB.
        EXPECT_NEAR(decibels(predicted / actual), 0.5, 2.4);
    }
}

TEST(quality, sinr_errs_low_for_every_family_in_noise)
{
    generator random(1, 4000);
    for (const double snr_db : { -5, 0, 5, 10, 20, 30 }) {
        const scene unit = random.mix(random.assorted(4));
        const MatrixXd noise = std::pow(10, -snr_db / 20) * random.gaussian(4);
        const scene mixed = random.mix(unit.truth * unit.whitened + noise);
        for (const component& each : separate(mixed.whitened, non_gaussianity).components)
            EXPECT_LT(decibels(assess(mixed.whitened, non_gaussianity, each.direction).sinr()),
                      snr_db);
    }
}

TEST(quality, sinr_is_close_for_a_discrete_source)
{
    generator random(2, 8000);
    for (const double snr_db : { 10, 20, 30 }) {
        const MatrixXd noise = std::pow(10, -snr_db / 20) * random.gaussian(2);
        EXPECT_NEAR(decibels(assess_first(random.mix(random.binary(2) + noise)).sinr()), snr_db - 1,
                    1);
    }
}

TEST(quality, sinr_errs_low_for_a_direction_that_has_gone_stale)
{
    generator random(3, 4000);
    for (const MatrixXd& sources : { random.binary(2), random.uniform(2), random.laplace(2) }) {
        const scene mixed = random.mix(sources);
        for (const double leak : { 0.02, 0.05, 0.1, 0.2, 0.4, 0.6 }) {
            const Eigen::VectorXd stale =
                (mixed.truth.row(0) + leak * mixed.truth.row(1)).normalized();
            EXPECT_LT(decibels(assess(mixed.whitened, non_gaussianity, stale).sinr()),
                      mixed.sir_db(stale))
                << leak;
        }
    }
}

TEST(quality, searched_noise_gets_no_sinr)
{
    for (const double pole : { 0.0, 0.9, 0.99 }) {
        for (const Eigen::Index size : { 1, 2, 3, 5, 12 }) {
            generator random(4, 1024);
            const MatrixXd data = random.mix(random.coloured(size, pole)).whitened;
            for (const component& each : separate(data, non_gaussianity).components) {
                const output_quality judged = assess(data, non_gaussianity, each.direction);
                // The slowest noise takes only a handful of turns in a block, as a waveform might.
                EXPECT_FALSE(judged.non_gaussian && pole < 0.99) << pole << ' ' << size;
                EXPECT_EQ(judged.sinr(), 0);
            }
        }
    }
}

TEST(quality, sources_are_called_non_gaussian_even_when_periodic)
{
    generator random(5, 2048);
    const MatrixXd tone = Eigen::RowVectorXd::LinSpaced(2048, 0, 100).array().sin();
    for (const MatrixXd& source : { tone, random.uniform(1), random.laplace(1), random.binary(1) })
        EXPECT_TRUE(assess_first(random.mix(stack(source, random.gaussian(1)))).non_gaussian);
}

TEST(quality, silence_has_no_sinr)
{
    EXPECT_EQ(assess(MatrixXd::Zero(2, 100), entropy, Eigen::Vector2d(1, 0)).sinr(), 0);
}

} // namespace
} // namespace gr::bca::dca::testing
