// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/survey.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

array_survey survey_of(const streams& antennas, int expected_sources)
{
    observation block = observe(antennas);
    return survey_array(block, expected_sources);
}

TEST(survey, counts_transmitters_however_many_are_expected)
{
    for (int transmitters = 0; transmitters <= 6; ++transmitters) {
        const recording scene = qpsk_mixture(8, transmitters, 15, transmitters + 1);
        for (const int expected : { 1, 8 }) {
            const array_survey survey = survey_of(scene.antennas, expected);
            EXPECT_EQ(survey.rank, transmitters);
            EXPECT_EQ(survey.dead + survey.quiet, 0);
            EXPECT_NEAR(decibels(survey.lowest_level() / scene.noise_power), 0, 0.7);
        }
    }
}

TEST(survey, counts_transmitters_far_above_the_noise)
{
    EXPECT_EQ(survey_of(qpsk_mixture(8, 4, 50).antennas, 4).rank, 4);
    EXPECT_EQ(survey_of(qpsk_mixture(16, 8, 40).antennas, 8).rank, 8);
    EXPECT_EQ(survey_of(qpsk_mixture(64, 32, 30).antennas, 32).rank, 32);
}

TEST(survey, tells_two_equal_orthogonal_transmitters_from_noise)
{
    sim::scene link = sim::make_scene(2, { modulation::QAM64, modulation::QAM64 }, 30);
    link.channel = sim::dual_polarisation_link(10, 1);
    EXPECT_EQ(survey_of(record(link, block_length).antennas, 2).rank, 2);
    EXPECT_EQ(survey_of(noise(2, block_length, 1), 2).rank, 0);
}

TEST(survey, sets_aside_dead_duplicated_and_quiet_antennas_at_any_scale)
{
    recording scene = qpsk_mixture(8, 2, 20);
    scene.antennas.row(0).setZero();
    scene.antennas.row(3) = scene.antennas.row(2);
    scene.antennas.row(5) *= 0.05F;
    for (const float scale : { 1e-9F, 1.0F, 1e9F }) {
        const array_survey survey = survey_of(scale * scene.antennas, 4);
        EXPECT_EQ(survey.dead, 2);
        EXPECT_EQ(survey.quiet, 1);
        EXPECT_EQ(survey.rank, 2);
    }
    EXPECT_EQ(survey_of(streams::Ones(3, block_length), 2).rank, 0);
}

TEST(survey, whitening_rows_centre_and_whiten_the_transmitters)
{
    const recording scene = qpsk_mixture(6, 3, 40);
    const streams antennas = scene.antennas.array() + 3.0F;
    const matrix rows = survey_of(antennas, 3).whitening_rows(3, moments_of(antennas));
    const matrix whitened = times(rows, led_by_one(antennas));
    EXPECT_TRUE(mean_product(whitened, whitened).isIdentity(1e-4));
    EXPECT_LT(whitened.rowwise().mean().norm(), 1e-4);
    EXPECT_NEAR(mean_product(whitened, scene.truth.cast<complex>()).squaredNorm(), 3, 0.02);
}

} // namespace
} // namespace gr::bca::test
