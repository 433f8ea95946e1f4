// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/noise_subspace.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

noise_subspace subspace_of(const streams& antennas, int sources)
{
    observation block = observe(antennas);
    noise_subspace subspace;
    subspace.reset(survey_array(block, sources), sources);
    return subspace;
}

TEST(noise_subspace, gives_the_noise_in_an_output)
{
    const recording scene = qpsk_mixture(6, 2, 20);
    const noise_subspace subspace = subspace_of(scene.antennas, 2);
    const matrix rows = random_matrix(3, 7, 2, 1);
    for (int i = 0; i < rows.rows(); ++i) {
        const double expected = scene.noise_power * rows.row(i).tail(6).squaredNorm();
        EXPECT_NEAR(decibels(subspace.output_noise(rows, i) / expected), 0, 0.3);
    }
}

TEST(noise_subspace, a_dead_antenna_is_not_spare_and_adds_no_noise)
{
    recording scene = qpsk_mixture(4, 2, 20);
    scene.antennas.row(1).setZero();
    EXPECT_FALSE(subspace_of(scene.antennas, 3).has_spare());

    const noise_subspace subspace = subspace_of(scene.antennas, 2);
    ASSERT_TRUE(subspace.has_spare());
    EXPECT_NEAR(decibels(subspace.level() / scene.noise_power), 0, 0.3);
    EXPECT_LT(subspace.output_noise(matrix{ { 0, 0, 1, 0, 0 } }, 0), 1e-6 * scene.noise_power);
}

TEST(noise_subspace, follows_a_new_channel_and_a_new_level)
{
    noise_subspace subspace = subspace_of(qpsk_mixture(6, 2, 20).antennas, 2);
    const recording later = qpsk_mixture(6, 2, 30, 2);
    const matrix moments = moments_of(later.antennas);
    whitener remembered;
    remembered.set(moments);
    subspace.follow(remembered, moments);
    subspace.follow(remembered, moments);
    EXPECT_LT(times(subspace.spare_directions(), later.channel).norm(), 1e-2);
    EXPECT_NEAR(decibels(subspace.level() / later.noise_power), 0, 0.3);
}

} // namespace
} // namespace gr::bca::test
