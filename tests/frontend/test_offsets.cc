// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/offsets.h"
#include "support/recording.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using frontend::stretch;
using sim::modulation;

constexpr int max_offset = 4096;
constexpr int length = 1 << 16;

sim::scene
shaped(int antennas, int transmitters, modulation kind, double rate, double spacing, int trial)
{
    auto scene =
        sim::make_scene(antennas, std::vector(transmitters, kind), 25, 100 * seed() + trial);
    for (int k = 0; k < transmitters; ++k) {
        scene.transmitters[k].samples_per_symbol = rate;
        scene.transmitters[k].carrier_offset = spacing * (k - (transmitters - 1) / 2.0);
    }
    return scene;
}

//! Two antennas whose channels are orthogonal share nothing that a lag could show in, so a scene
//! that comes near that is drawn again.
sim::scene correlated_pair(modulation kind, int trial)
{
    for (;; trial += 10) {
        const sim::scene scene = shaped(2, 2, kind, 1, 0, trial);
        const Eigen::MatrixXcd unit = record(scene, 1).channel.rowwise().normalized();
        if (std::abs(unit.row(0).dot(unit.row(1))) > 0.3)
            return scene;
    }
}

//! As recorders that start at different times see a scene.
stretch hear(const sim::scene& scene, const std::vector<int>& offsets, int samples = length)
{
    const streams heard = record(scene, max_offset + samples).antennas;
    stretch antennas;
    for (int k = 0; k < scene.num_antennas; ++k) {
        const auto* first = &heard(k, max_offset - offsets[k]);
        antennas.emplace_back(first, first + samples);
    }
    return antennas;
}

void expect_found(const sim::scene& scene, const std::vector<int>& offsets, int samples = length)
{
    EXPECT_EQ(frontend::find_offsets(hear(scene, offsets, samples), max_offset).offsets, offsets);
}

class offsets : public testing::TestWithParam<int>
{
};

TEST_P(offsets, are_found_exactly)
{
    const int trial = GetParam();
    expect_found(correlated_pair(modulation::QPSK, trial), { 1, 0 });
    expect_found(correlated_pair(modulation::QAM16, trial), { 0, max_offset });
    expect_found(shaped(3, 2, modulation::QPSK, 1, 0, trial), { 300, 0, 17 }, 5000);
    expect_found(shaped(4, 3, modulation::QPSK, 4, 0.01, trial), { 0, 0, 1, 0 });
    expect_found(shaped(4, 3, modulation::GMSK, 5, 0.03, trial), { 2500, 2501, 0, 3999 });
    expect_found(shaped(4, 2, modulation::QPSK, 20, 0, trial), { 0, 0, 50, 0 });
    expect_found(shaped(4, 2, modulation::QPSK, 32, 0, trial), { 0, 0, 40, 0 });
    expect_found(shaped(5, 4, modulation::QPSK, 32, 0.1, trial), { 0, 0, 40, 0, 0 });
    expect_found(shaped(5, 8, modulation::QPSK, 30, 0.1, trial), { 0, 1000, 400, 2000, 3000 });
}

TEST_P(offsets, are_found_among_faults)
{
    auto scene = shaped(4, 2, modulation::QPSK, 2, 0.01, GetParam());
    scene.transmitters.push_back({ modulation::TONE, 20, 1, 0.35, 0.1 });
    scene.impairments = { 5, 0.003, 50 };
    stretch antennas = hear(scene, { 0, 700, 0, 2100 });
    antennas[1][20000] = NAN;
    antennas[3][30000] = 1e25F;
    antennas[2].assign(length + 5, 0);
    EXPECT_EQ(frontend::find_offsets(antennas, max_offset).offsets,
              std::vector({ 0, 700, 0, 2100 }));
}

TEST_P(offsets, are_found_from_a_few_short_packets)
{
    auto scene = shaped(3, 1, modulation::QPSK, 2, 0, GetParam());
    scene.transmitters[0].on_air = { { 20000, 20240 }, { 40000, 40240 } };
    expect_found(scene, { 0, 700, 40 });
    scene.transmitters[0].on_air = { { 30000, 33000 } };
    expect_found(scene, { 300, 0, 300 });
}

TEST_P(offsets, are_not_invented_for_an_aligned_array)
{
    const int trial = GetParam();
    expect_found(shaped(4, 0, modulation::QPSK, 1, 0, trial), { 0, 0, 0, 0 });
    expect_found(shaped(3, 2, modulation::TONE, 1, 0.013, trial), { 0, 0, 0 });
    expect_found(shaped(2, 1, modulation::QPSK, 500, 0, trial), { 0, 0 });
    // Unlike spectra pull the correlation's peak away from lag 0.
    expect_found(shaped(2, 2, modulation::GMSK, 5, 0.08, trial), { 0, 0 });
    expect_found(shaped(2, 2, modulation::QPSK, 20, 0.1, trial), { 0, 0 });
    expect_found(shaped(5, 8, modulation::QPSK, 30, 0.1, trial), { 0, 0, 0, 0, 0 });
    auto pair = shaped(2, 2, modulation::QPSK, 4, 0.01, trial);
    pair.echoes = { { 2.5, -6 } };
    expect_found(pair, { 0, 0 });
    for (const double delay : { 1.0, 2.5, 100.0 }) {
        auto scene = shaped(3, 2, modulation::QPSK, 1, 0, trial);
        scene.echoes = { { delay, -3 } };
        expect_found(scene, { 0, 0, 0 });
    }
}

TEST_P(offsets, are_not_guessed_from_a_periodic_signal)
{
    stretch antennas = hear(shaped(2, 1, modulation::QPSK, 1, 0, GetParam()), { 0, 0 });
    const auto period = antennas[0];
    for (int n = 0; n < length; ++n) {
        antennas[0][n] = period[(n + 300) % 1000];
        antennas[1][n] = period[n % 1000];
    }
    EXPECT_EQ(frontend::find_offsets(antennas, max_offset).offsets, std::vector({ 0, 0 }));
}

TEST_P(offsets, leave_the_delay_spread_of_the_echoes)
{
    auto scene = shaped(4, 2, modulation::QPSK, 1, 0, GetParam());
    const std::vector<int> late{ 0, 500, 3, 0 };
    EXPECT_EQ(frontend::find_delay_spread(hear(scene, late), late), 0);
    EXPECT_EQ(frontend::find_delay_spread(hear(scene, late), { 0, 500, 0, 0 }), 3);
    scene.echoes = { { 2, -6 }, { 5, -12 } };
    EXPECT_EQ(frontend::find_delay_spread(hear(scene, late), late), 5);
    const auto pulses = shaped(4, 3, modulation::QPSK, 4, 0.01, GetParam());
    EXPECT_EQ(frontend::find_delay_spread(hear(pulses, late), late), 0);
}

INSTANTIATE_TEST_SUITE_P(trials, offsets, testing::Range(1, 4));

TEST(short_or_silent_streams, have_no_offsets_and_no_delay_spread)
{
    for (const int samples : { 0, 1, 255, 256, 5000 }) {
        const stretch silence(2, std::vector<frontend::sample>(samples));
        EXPECT_EQ(frontend::find_offsets(silence, max_offset).offsets, std::vector({ 0, 0 }));
        EXPECT_EQ(frontend::find_delay_spread(silence, { 0, 0 }), 0);
    }
}

} // namespace
} // namespace gr::bca::test
