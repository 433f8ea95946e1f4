// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/impulses.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

std::vector<int> screened_out(const streams& antennas)
{
    observation block = observe(antennas);
    const bool any = impulse_screen().apply(block);
    std::vector<int> indices;
    for (int n = 0; n < antennas.cols(); ++n) {
        if (block.block().kept[n] == 0) {
            indices.push_back(n);
        }
    }
    EXPECT_EQ(any, !indices.empty());
    return indices;
}

TEST(impulse_screen, leaves_gaussian_noise_and_transmitters_alone)
{
    for (const int antennas : { 1, 2, 8 }) {
        EXPECT_TRUE(screened_out(noise(antennas, 10 * block_length, 1)).empty());
        EXPECT_TRUE(screened_out(qpsk_mixture(antennas, 1, 30).antennas).empty());
    }
}

TEST(impulse_screen, finds_small_impulses_behind_huge_ones)
{
    const std::vector<int> hit{ 0, 300, 301, 900, 1500, block_length - 1 };
    const float heights[] = { 1e12F, 20, 1e3F, 1e6F, 20, 20 };
    for (const int size : { 1, 4 }) {
        streams antennas = qpsk_mixture(size, 1, 20).antennas;
        for (std::size_t k = 0; k < hit.size(); ++k) {
            antennas.col(hit[k]) += heights[k] * noise(size, 1, k).normalized();
        }
        EXPECT_EQ(screened_out(antennas), hit);
    }
}

TEST(impulse_screen, finds_an_impulse_weaker_than_the_signal_but_outside_its_subspace)
{
    streams antennas = qpsk_mixture(4, 2, 40).antennas;
    antennas(2, 1000) += 0.5F;
    EXPECT_EQ(screened_out(antennas), std::vector{ 1000 });
}

TEST(impulse_screen, keeps_a_short_strong_burst_whole)
{
    streams antennas = noise(4, block_length, 1);
    antennas.middleCols(500, 60) += 100 * qpsk_mixture(4, 1, 60).antennas.leftCols(60);
    EXPECT_TRUE(screened_out(antennas).empty());
}

} // namespace
} // namespace gr::bca::test
