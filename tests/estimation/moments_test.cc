// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/moments.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

constexpr double rounding = 1e-9;

matrix exact_moments(const matrix& covariance, const matrix& mean)
{
    matrix moments(mean.size() + 1, mean.size() + 1);
    moments << 1, mean.adjoint(), mean, covariance + times_adjoint(mean, mean);
    return moments;
}

class moments : public ::testing::Test
{
protected:
    const matrix d_mixing = random_matrix(4, 6, 2, 1);
    const matrix d_covariance = times_adjoint(d_mixing, d_mixing);
    const matrix d_mean = random_matrix(4, 1, 2, 2);
    const matrix d_moments = exact_moments(d_covariance, d_mean);
};

TEST_F(moments, centring_removes_the_mean)
{
    matrix covariance;
    centre(d_moments, covariance);
    EXPECT_LT(relative_error(covariance, d_covariance), rounding);
    const matrix rows = centred_rows(random_matrix(2, 4, 2, 3), d_moments);
    EXPECT_LT(times(rows, d_moments.col(0)).norm(), rounding);
}

TEST_F(moments, the_whitener_whitens_moments_and_covariance)
{
    whitener white;
    white.set(d_moments);
    const matrix& all = white.transform();
    const matrix corner = all.bottomRightCorner(4, 4);
    EXPECT_TRUE(times_adjoint(times(all, d_moments), all).isIdentity(rounding));
    EXPECT_TRUE(times_adjoint(times(corner, d_covariance), corner).isIdentity(rounding));
}

TEST_F(moments, divergence_is_that_of_two_complex_gaussians)
{
    whitener white;
    white.set(d_moments);
    EXPECT_NEAR(white.divergence(d_moments), 0, rounding);
    EXPECT_NEAR(white.divergence(exact_moments(3 * d_covariance, d_mean)), 4 * (2 - std::log(3)),
                rounding);
    const matrix shift = random_matrix(4, 1, 2, 3);
    const matrix distance = times(shift.adjoint(), times(inverse(d_covariance), shift));
    EXPECT_NEAR(white.divergence(exact_moments(d_covariance, d_mean + shift)), distance(0).real(),
                rounding);
}

TEST_F(moments, log_determinant_bias_matches_the_wishart_mean)
{
    constexpr int trials = 1000;
    for (const auto& [dimensions, count] : { std::pair{ 1, 4 }, { 4, 8 }, { 8, 40 } }) {
        double shortfall = 0;
        for (int trial = 0; trial < trials; ++trial) {
            const matrix samples = random_matrix(dimensions, count, 2, trial);
            shortfall -= log_abs_determinant(mean_product(samples, samples)) / trials;
        }
        const double deviation = std::sqrt(1.0 * dimensions / (count - dimensions) / trials);
        EXPECT_NEAR(log_determinant_bias(dimensions, count), shortfall, 3 * deviation);
    }
}

TEST_F(moments, channel_rows_recover_the_channel_of_correlated_sources)
{
    const matrix channel = random_matrix(4, 2, 2, 4);
    const matrix sources{ { 1, 0.8 }, { 0.8, 1 } };
    const matrix mixed = exact_moments(times_adjoint(times(channel, sources), channel), d_mean);
    const matrix zero_forcing = times_adjoint(inverse(times(channel.adjoint(), channel)), channel);
    const matrix found = channel_rows(centred_rows(zero_forcing, mixed), mixed);
    EXPECT_LT(relative_error(found, channel.adjoint()), 1e-4);
}

} // namespace
} // namespace gr::bca::test
