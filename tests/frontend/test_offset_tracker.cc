// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/offset_tracker.h"
#include "frontend/offsets.h"
#include "support/recording.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using frontend::sample;
using sim::modulation;
using shifts = std::vector<std::vector<int>>;

constexpr int slip_at = 100000;
constexpr int stretch = frontend::least_stretch_length;

sim::scene shaped(int antennas, int transmitters, double samples_per_symbol, int seed)
{
    auto scene = sim::make_scene(antennas, std::vector(transmitters, modulation::QPSK), 25, seed);
    for (auto& transmitter : scene.transmitters)
        transmitter.samples_per_symbol = samples_per_symbol;
    return scene;
}

//! The shifts that the tracker asks for in `length` samples, if each antenna loses some at slip_at.
shifts follow(const sim::scene& scene, int length, std::vector<int> lost = {})
{
    lost.resize(scene.num_antennas);
    const streams heard =
        record(scene, length + *std::max_element(lost.begin(), lost.end())).antennas;
    frontend::offset_tracker tracker(scene.num_antennas, frontend::largest_max_offset);
    std::vector<int> ahead(lost.size());
    shifts asked;
    for (int n = 0; n < length;) {
        std::vector<const sample*> rows(lost.size());
        for (int k = 0; k < scene.num_antennas; ++k)
            rows[k] = &heard(k, std::max(0, n + ahead[k] + (n < slip_at ? 0 : lost[k])));
        const int count =
            std::min(static_cast<int>(tracker.wanted()), (n < slip_at ? slip_at : length) - n);
        const auto late = tracker.add(rows, count);
        n += count;
        if (late && *late != std::vector<int>(lost.size())) {
            asked.push_back(*late);
            for (std::size_t k = 0; k < lost.size(); ++k)
                ahead[k] -= *std::max_element(late->begin(), late->end()) - (*late)[k];
        }
    }
    return asked;
}

class slips : public testing::TestWithParam<int>
{
};

TEST_P(slips, are_found_within_five_stretches)
{
    constexpr int length = slip_at + 5 * stretch;
    for (const int lost : { 1, 5, 37, 3000 }) {
        EXPECT_EQ(follow(shaped(2, 1, 2, GetParam()), length, { lost, 0 }),
                  shifts({ { 0, lost } }));
        EXPECT_EQ(follow(shaped(4, 3, 4, GetParam()), length, { 0, 0, lost, 0 }),
                  shifts({ { lost, lost, 0, lost } }));
    }
}

TEST_P(slips, are_found_where_two_antennas_share_little)
{
    auto scene = shaped(2, 2, 1, GetParam());
    scene.channel = { 1, 0.1F, 0.1F, 1 };
    EXPECT_EQ(follow(scene, slip_at + 69 * stretch, { 0, 200 }), shifts({ { 200, 0 } }));
}

TEST_P(slips, of_a_whole_usb_transfer_are_found_between_two_pairs)
{
    constexpr int lost = 1 << 17;
    auto scene = shaped(4, 1, 2, GetParam());
    scene.channel = { 1, -1, 1, 1 };
    EXPECT_EQ(follow(scene, slip_at + 66 * stretch, { 0, 0, lost, lost }),
              shifts({ { lost, lost, 0, 0 } }));
}

TEST_P(slips, are_found_among_packets_echoes_and_motion)
{
    auto packets = shaped(3, 2, 4, GetParam());
    for (auto& transmitter : packets.transmitters)
        transmitter.bursts = { 2000, 0, 0, 0.3 };
    auto moving = shaped(3, 2, 2, GetParam());
    moving.doppler = 2e-5;
    moving.echoes = { { 2, -20 } };
    for (const auto& scene : { packets, moving })
        EXPECT_EQ(follow(scene, slip_at + 64 * stretch, { 0, 500, 0 }),
                  shifts({ { 500, 0, 500 } }));
}

TEST_P(slips, are_not_invented)
{
    constexpr int length = 1 << 21;
    EXPECT_EQ(follow(shaped(2, 0, 1, GetParam()), length), shifts());
    for (const double delay : { 1.0, 2.5, 100.0 }) {
        auto fading = shaped(2, 1, 2, GetParam());
        fading.echoes = { { delay, -3 } };
        auto packets = fading;
        fading.doppler = 1e-5;
        packets.transmitters[0].bursts = { 2000, 0, 0, 0.1 };
        EXPECT_EQ(follow(fading, length), shifts()) << delay;
        EXPECT_EQ(follow(packets, length), shifts()) << delay;
    }
}

INSTANTIATE_TEST_SUITE_P(seeds, slips, testing::Range(1, 3));

} // namespace
} // namespace gr::bca::test
