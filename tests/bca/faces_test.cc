// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/faces.h"
#include "boxes.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

constexpr int count = 4096;
constexpr int continuous = 1 << 24;

//! Reads the first of these independent sources, with this share of the second's power in it.
face_reading read(const matrix& sources, double leak = 0)
{
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(sources.rows());
    direction.head(2) << std::sqrt(1 - leak), std::sqrt(leak);
    return read_faces(sources.real(), direction, 1);
}

matrix in_noise(const matrix& sources, double share, unsigned stream)
{
    return std::sqrt(1 - share) * sources + std::sqrt(share) * gaussian(3, count, 1, stream);
}

TEST(faces, never_show_less_than_the_noise_and_the_leak)
{
    unsigned stream = 0;
    for (const int levels : { 2, 4, continuous }) {
        for (const double noise : { 0.0, 1e-4, 1e-2, 0.3 }) {
            for (const double leak : { 0.0, 1e-6, 1e-3, 0.05, 0.5 }) {
                ++stream;
                const matrix sources = level_sources(3, count, 1, levels, stream);
                EXPECT_GE(read(in_noise(sources, noise, stream), leak).unwanted,
                          0.6 * (noise + leak - noise * leak))
                    << levels << " levels, noise " << noise << ", leak " << leak;
            }
        }
    }
}

TEST(faces, come_within_6_db_of_the_noise_on_symbols)
{
    for (const int levels : { 2, 4 }) {
        for (const double noise : { 1e-6, 1e-4, 3e-3 }) {
            const matrix sources = level_sources(3, count, 1, levels, 1);
            EXPECT_LT(read(in_noise(sources, noise, 2)).unwanted, 4 * noise) << levels;
        }
    }
}

TEST(faces, prove_20_db_for_a_continuous_source_and_find_its_centre)
{
    const face_reading reading = read(uniform_sources(3, count, 1, 3).array() + 0.1);
    EXPECT_LT(reading.unwanted, 0.01);
    EXPECT_NEAR(reading.centre, 0.1, 0.01);
}

TEST(faces, prove_nothing_of_gaussian_noise)
{
    for (const int samples : { 16, 64, 1000, 20000 }) {
        EXPECT_GT(read(gaussian(2, samples, 1, samples)).unwanted, 0.9) << samples;
    }
}

TEST(faces, notice_a_source_that_has_no_dimension_of_its_own)
{
    for (const int levels : { 2, continuous }) {
        const matrix all = level_sources(3, 20000, 1, levels, 4);
        matrix seen = all.topRows(2);
        seen.row(0) = std::sqrt(0.9) * all.row(0) + std::sqrt(0.1) * all.row(2);
        EXPECT_GT(read(seen).unwanted, 0.08) << levels;
    }
}

//! The sum of sources with these amplitudes, beside their sum with the other amplitudes.
face_reading
read_sum(int levels, const Eigen::Vector3d& first, const Eigen::Vector3d& second, double noise)
{
    matrix rows(2, 3);
    rows << first.transpose().cast<complex>(), second.transpose().cast<complex>();
    orthonormalise_rows(rows);
    return read(times(rows, level_sources(3, count, 1, levels, 5)) +
                noise * gaussian(2, count, 1, 6));
}

TEST(faces, find_the_levels_of_a_sum_in_the_other_dimension)
{
    // Its 64 levels merge into a density as smooth as one continuous source's.
    const face_reading reading = read_sum(4, { 0.9, 0.44, 0.12 }, { 0.1, -0.5, 0.9 }, 0.04);
    EXPECT_TRUE(reading.discrete);
    EXPECT_GT(reading.unwanted, 0.19);
}

TEST(faces, do_not_take_sharp_uneven_levels_for_fewer_in_noise)
{
    // Seven levels, used 1, 1, 2, 1, 2, 1 and 1 times in nine, lie loosely about four even ones.
    EXPECT_GT(read_sum(3, { 0.9, 0.44, 0 }, { 0, 0, 1 }, 0.13).hidden, 0.19);
}

TEST(faces, notice_a_source_that_shifts_the_output_by_whole_levels)
{
    // Nearly all levels are equally spaced and used. The third source has a share of 0.05.
    EXPECT_GT(read_sum(4, { 4, 1, 1 }, { 0, 1, -1 }, 0.06).hidden, 0.025);
}

} // namespace
} // namespace gr::bca::test
