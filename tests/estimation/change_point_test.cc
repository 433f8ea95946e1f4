// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/change_point.h"
#include "helpers.h"

namespace gr::bca::test {
namespace {

sim::scene two_transmitters(unsigned seed)
{
    return sim::make_scene(4, { modulation::QPSK, modulation::QAM16 }, 20, seed);
}

double change_in(const sim::scene& scene)
{
    const recording block = record(scene, block_length);
    return static_cast<double>(find_change(observe(block.antennas)));
}

TEST(find_change, places_a_start_an_end_and_a_jump)
{
    for (const unsigned at : { 140, 500, 1024, 1337, 1900 }) {
        sim::scene start = two_transmitters(at);
        start.transmitters[0].on_air = { { at, sim::forever } };
        EXPECT_NEAR(change_in(start), at, 1);

        sim::scene end = two_transmitters(at);
        end.transmitters[0].on_air = { { 0, at } };
        EXPECT_NEAR(change_in(end), at, 1);

        sim::scene jump = two_transmitters(at);
        jump.jumps = { at };
        EXPECT_NEAR(change_in(jump), at, 1);
    }
}

TEST(find_change, finds_none_in_steady_signals_of_any_colour)
{
    for (unsigned seed = 1; seed <= 10; ++seed) {
        for (const double samples_per_symbol : { 1, 4, 30 }) {
            sim::scene scene = two_transmitters(seed);
            for (sim::transmitter& source : scene.transmitters) {
                source.samples_per_symbol = samples_per_symbol;
            }
            EXPECT_EQ(change_in(scene), 0) << samples_per_symbol << " samples a symbol";
        }
    }
}

TEST(find_change, takes_neither_a_dropout_nor_a_dead_antenna_for_a_change)
{
    streams antennas = qpsk_mixture(4, 2, 20).antennas;
    antennas.row(1).setZero();
    antennas.middleCols(700, 500).setZero();
    EXPECT_EQ(find_change(observe(antennas)), 0);
    antennas.setZero();
    EXPECT_EQ(find_change(observe(antennas)), 0);
}

} // namespace
} // namespace gr::bca::test
