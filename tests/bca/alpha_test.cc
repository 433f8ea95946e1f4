// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/range_estimate.h"
#include "boxes.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

constexpr int count = 4096;

//! One real source of unit power, in noise of this deviation.
struct rail {
    rail(const matrix& source, double noise)
    {
        block.assign(source + noise * gaussian(1, count, 1, 77), 1);
    }

    const float* samples() const { return block.samples.row(0).re; }
    range_estimate range(double alpha) const { return estimate_range(samples(), count, alpha); }
    double alpha() const { return choose_alpha(samples(), count, count, 1); }
    //! The amplitude at which the chosen faces begin.
    double face() const { return range(alpha()).faces.reach; }
    double blur() const { return edge_blur(samples(), count, count) * range(1).range() / 2; }

    sample_block block;
};

TEST(alpha, faces_begin_inside_the_outermost_level)
{
    for (const int levels : { 2, 4, 8 }) {
        const matrix source = level_sources(1, count, 1, levels, levels);
        for (const double noise : { 0.003, 0.02, 0.05 }) {
            EXPECT_NEAR(rail(source, noise).face(), source.real().maxCoeff(), 1.5 * noise)
                << levels << " levels, noise " << noise;
        }
    }
}

TEST(alpha, falls_as_the_noise_rises)
{
    const matrix source = uniform_sources(1, count, 1, 1);
    EXPECT_GT(rail(source, 0).alpha(), 0.97);
    EXPECT_GT(rail(source, 0.03).alpha(), rail(source, 0.3).alpha() + 0.1);
}

TEST(alpha, does_not_depend_on_the_scale)
{
    const rail plain(level_sources(1, count, 1, 4, 2), 0.05);
    const rail scaled(1024 * plain.block.to_matrix(), 0);
    EXPECT_EQ(choose_alpha(scaled.samples(), count, count, 1024 * 1024), plain.alpha());
}

TEST(alpha, the_range_does_not_depend_on_the_centre)
{
    const matrix source = uniform_sources(1, count, 1, 3);
    const range_estimate centred = rail(source, 0).range(0.9);
    const range_estimate shifted = rail(source.array() + 1, 0).range(0.9);
    EXPECT_NEAR(centred.range(), 0.95 * std::sqrt(12), 0.02);
    EXPECT_NEAR(shifted.range(), centred.range(), 1e-3);
    EXPECT_NEAR(shifted.midpoint(), centred.midpoint() + 1, 1e-3);
}

TEST(alpha, blur_is_nil_at_a_sharp_edge_and_a_few_deviations_in_noise)
{
    for (unsigned stream = 0; stream < 10; ++stream) {
        const matrix source = uniform_sources(1, count, 1, stream);
        EXPECT_LT(rail(source, 0).blur(), 0.003);
        EXPECT_NEAR(rail(source, 0.1).blur(), 0.18, 0.15);
    }
}

TEST(alpha, from_the_data_beats_deep_faces_on_correlated_sources)
{
    // Mostly one value in both sources, and now and then one of their own.
    matrix sources = uniform_sources(2, count, 1, 4);
    for (int n = 0; n < count; ++n) {
        sources(1, n) = n % 3 == 0 ? sources(1, n) : 0.8 * sources(0, n) + 0.2 * sources(1, n);
    }
    const whitened_sources data(sources, 1);
    const auto sir_db = [&](double alpha) {
        bca_objective box(data.block, objective::J21, alpha);
        return data.worst_sir_db(
            ascend(box, matrix::Identity(2, 2), geometric_steps(0.1, 1e-5, 200)));
    };
    // The 1365 independent samples come within about 1 / 37 of each corner.
    EXPECT_GT(sir_db(0), 30);
    EXPECT_GT(sir_db(0), sir_db(0.8) + 6);
}

} // namespace
} // namespace gr::bca::test
