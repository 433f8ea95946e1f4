// SPDX-License-Identifier: GPL-3.0-or-later
#include "fixture.h"
#include "kernels/residual.h"

#include <cmath>

namespace gr::bca::kernels {
namespace {

constexpr float spacing = 0.25F;
constexpr float ceiling = 0.5F; // about half of the random samples reach it
constexpr envelope_polynomial polynomial{ 0.3F, 1.1F, -0.7F, 0.4F, -0.2F };

//! BPSK, PAM, QPSK and QAM; upright, tilted and turning.
std::vector<grid> grid_cases(std::size_t length, float rail_variance)
{
    const double middle = static_cast<double>(length - 1) / 2;
    std::vector<grid> cases;
    for (const auto& [re, im] : { std::pair{ 2, 1 }, { 8, 1 }, { 2, 2 }, { 3, 5 }, { 16, 16 } }) {
        for (const auto& [phase, frequency] : { std::pair{ 0.0, 0.0 }, { 0.4, 0 }, { -2, 0.37 } }) {
            cases.push_back({ re, im, spacing, rail_variance, phase, frequency, middle });
        }
    }
    return cases;
}

//! Spreads z over the grid and beyond it, clear of the ties at which rounding would decide.
series spread_over(const grid& points, series z)
{
    const auto spread = [](double x, int levels) {
        const double half_steps = x * (levels + 2) / 2;
        const double cell = std::floor(half_steps);
        return (cell + 0.01 + 0.98 * (half_steps - cell)) * spacing / 2;
    };
    for (std::size_t n = 0; n < z.size(); ++n) {
        if (z[n] != 0.0) {
            z[n] = reference::carrier(points, n) * complex(spread(z[n].real(), points.levels_re),
                                                           spread(z[n].imag(), points.levels_im));
        }
    }
    return z;
}

void check_grid(const grid& points, const series& z, double point_tolerance, double doubt_share)
{
    const std::size_t length = z.size();
    SCOPED_TRACE(::testing::Message() << length << " samples, " << points.levels_re << " by "
                                      << points.levels_im << " at phase " << points.phase);
    planar residual = unwritten(1, length);
    const grid_sums found = grid_residual(to_planar({ z }).row(0), points, residual.mutable_row(0));
    reference::grid_posterior expected = reference::expect_points(z, points);
    EXPECT_TRUE(
        agrees(residual.row(0), reference::add_scaled(z, -1, expected.points), point_tolerance));
    EXPECT_NEAR(found.doubt, expected.doubt, doubt_share * spacing * spacing * length);

    // The sums have to be exact for the points that the kernel chose.
    for (std::size_t n = 0; n < length; ++n) {
        expected.points[n] = z[n] - complex(residual.row(0).re[n], residual.row(0).im[n]);
    }
    const grid_sums sums = reference::sum_grid(z, expected, points.middle);
    EXPECT_TRUE(same_sum(found.residual_energy, sums.residual_energy, length));
    EXPECT_TRUE(same_sum(found.point_energy, sums.point_energy, length));
    EXPECT_TRUE(same_sum(found.along, sums.along, length));
    EXPECT_TRUE(same_sum(found.twist / length, sums.twist / length, length));
}

TEST_P(kernel, grid_residual_with_hard_decisions)
{
    for (const std::size_t length : awkward_lengths) {
        for (const grid& points : grid_cases(length, 0)) {
            check_grid(points, spread_over(points, random_table(1, length)[0]), 1e-4, 0);
        }
    }
}

TEST_P(kernel, grid_residual_with_soft_decisions_is_near_the_exact_posterior)
{
    // The kernel's tanh is within 0.002, which moves a point by that share of half a spacing a
    // rail.
    constexpr double point_tolerance = 0.002 * spacing / 2 * M_SQRT2;
    constexpr float deviation = 0.25F * spacing;
    for (const std::size_t length : awkward_lengths) {
        const double doubt_share = length < 100 ? 0.025 : 0.008; // errors average out
        for (const grid& points : grid_cases(length, deviation * deviation)) {
            check_grid(points, spread_over(points, random_table(1, length)[0]), point_tolerance,
                       doubt_share);
        }
    }
}

TEST_P(kernel, ring_residual_with_one_to_three_rings)
{
    for (const std::size_t length : awkward_lengths) {
        const table z = random_table(1, length);
        for (const ring_radii radii :
             { ring_radii{ 1, 1, 1 }, { 0.5, 1.5, 1.5 }, { 0.25, 1, 2 } }) {
            series expected_residual;
            const ring_sums expected = reference::ring_residual(z[0], radii, expected_residual);
            planar residual = unwritten(1, length);
            const ring_sums found =
                ring_residual(to_planar(z).row(0), radii, residual.mutable_row(0));
            EXPECT_TRUE(agrees(residual.row(0), expected_residual));
            EXPECT_EQ(found.count, expected.count);
            EXPECT_TRUE(same_sum(found.residual_energy, expected.residual_energy, length));
            for (int k = 0; k < max_rings; ++k) {
                EXPECT_TRUE(same_sum(found.excess[k], expected.excess[k], length));
            }
        }
    }
}

TEST_P(kernel, sum_envelope_moments)
{
    for (const std::size_t length : awkward_lengths) {
        const table z = random_table(1, length);
        const envelope_moments expected = reference::sum_envelope_moments(z[0], ceiling);
        const envelope_moments found = sum_envelope_moments(to_planar(z).row(0), ceiling);
        EXPECT_EQ(found.held, expected.held);
        for (std::size_t k = 0; k < found.plain.size(); ++k) {
            EXPECT_TRUE(same_sum(found.plain[k], expected.plain[k], length)) << k;
        }
        for (std::size_t k = 0; k < found.weighted.size(); ++k) {
            EXPECT_TRUE(same_sum(found.weighted[k], expected.weighted[k], length)) << k;
        }
    }
}

TEST_P(kernel, envelope_residual)
{
    for (const std::size_t length : awkward_lengths) {
        const table z = random_table(1, length);
        series expected_residual;
        const envelope_sums expected =
            reference::envelope_residual(z[0], polynomial, ceiling, expected_residual);
        planar residual = unwritten(1, length);
        const envelope_sums found =
            envelope_residual(to_planar(z).row(0), polynomial, ceiling, residual.mutable_row(0));
        EXPECT_TRUE(agrees(residual.row(0), expected_residual));
        EXPECT_TRUE(same_sum(found.residual_energy, expected.residual_energy, length));
        EXPECT_TRUE(same_sum(found.along, expected.along, length));
        EXPECT_TRUE(same_sum(found.gain, expected.gain, length));
        EXPECT_TRUE(same_sum(found.bend, expected.bend, length));
        EXPECT_TRUE(same_sum(found.energy, expected.energy, length));
        EXPECT_TRUE(same_sum(found.ripple, expected.ripple, length));
        constexpr double skew_size = 30;
        EXPECT_TRUE(same_sum(found.skew / skew_size, expected.skew / skew_size, length));
    }
}

} // namespace
} // namespace gr::bca::kernels
