// SPDX-License-Identifier: GPL-3.0-or-later
// Channels that move, and transmitters that come and go.

#include "tracking/trial.h"

#include <set>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index length = 24 * block;
// A short stretch after a change gives a pulse-shaped signal little memory.
constexpr limits shaped_limits{ 3, 2, 4 };

//! Expects the source before and after blocks 10 and 11, on the same port.
int expect_same_port(const recording& scene,
                     const separation& result,
                     int source,
                     limits allowed = {})
{
    const int port = expect_received(scene, result, source, { 2, 10 }, allowed);
    EXPECT_EQ(expect_received(scene, result, source, { 12, 24 }, allowed), port) << source;
    return port;
}

//! From within block 10 on, the antennas hear `later`.
recording spliced(recording scene, const streams& later)
{
    const Eigen::Index rest = length - (10 * block + 777);
    scene.antennas.rightCols(rest) = later.rightCols(rest);
    return scene;
}

TEST(change, fading_is_followed)
{
    sim::scene description = mixed_scene(8, 16);
    description.doppler = 5e-6;
    const recording scene = record(description, length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 4; ++source) {
        std::set<int> ports;
        for (Eigen::Index index = 0; index < 24; ++index) {
            ports.insert(
                expect_received(scene, result, source, { index, index + 1 }, { 0.3, 1, 1 }));
        }
        EXPECT_EQ(ports.size(), 1U);
    }
}

TEST(change, pulse_shaped_signals_are_followed_through_fading)
{
    sim::scene description =
        over_the_air(sim::make_scene(5, std::vector(3, modulation::QPSK), 15, seed()));
    description.doppler = 2e-6;
    const recording scene = record(description, 2 * length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 3; ++source) {
        std::set<int> ports;
        for (Eigen::Index index = 2; index < 48; ++index) {
            ports.insert(expect_received(scene, result, source, { index, index + 1 }, { 3, 3, 3 }));
        }
        EXPECT_EQ(ports.size(), 1U);
    }
}

TEST(change, one_channel_jumps_and_keeps_its_port_though_others_are_free)
{
    sim::scene description = mixed_scene(6, 22);
    const recording before = record(description, length);
    description.seed += 1000;
    const Eigen::VectorXcd shift = (record(description, 1).channel - before.channel).col(2);
    const recording scene =
        spliced(before, before.antennas + heard_from(shift, before.truth.row(2)));
    separator_settings settings = settings_for(scene);
    settings.num_outputs = 6;
    const separation result = separate(scene.antennas, settings);
    for (int source = 0; source < 4; ++source) {
        expect_same_port(scene, result, source);
    }
}

TEST(change, when_every_channel_jumps_the_constellations_tell_the_ports)
{
    sim::scene description =
        sim::make_scene(4, { modulation::QPSK, modulation::QAM16, modulation::QAM64 }, 30, seed());
    description.jumps = { 10 * block + 1500 };
    const recording scene = record(description, length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 3; ++source) {
        expect_same_port(scene, result, source);
    }
}

TEST(change, a_receiver_turns_its_phase)
{
    for (const bool shaped : { false, true }) {
        const recording before =
            record(shaped ? over_the_air(mixed_scene(5, 16)) : mixed_scene(5, 22), length);
        streams later = before.antennas;
        later.row(1) *= std::complex<float>(0, 1);
        const recording scene = spliced(before, later);
        const separation result = separate(scene.antennas, settings_for(scene));
        for (int source = 0; source < 4; ++source) {
            expect_same_port(scene, result, source, shaped ? shaped_limits : limits{});
        }
    }
}

TEST(change, a_gain_step_does_not_show_even_in_its_own_block)
{
    for (const float step : { 0.1F, 3.0F }) {
        const recording steady = record(mixed_scene(5, 22), length);
        const separation result =
            separate(spliced(steady, step * steady.antennas).antennas, settings_for(steady));
        for (int source = 0; source < 4; ++source) {
            expect_received(steady, result, source, { 9, 13 });
        }
    }
}

TEST(change, samples_vanish)
{
    sim::scene description = mixed_scene(4, 28);
    description.transmitters[1].carrier_offset = 0.003;
    const recording whole = record(description, length + block);
    recording scene = spliced({ whole.antennas.leftCols(length), whole.truth.leftCols(length), {} },
                              whole.antennas);
    const Eigen::Index rest = length - (10 * block + 777);
    scene.truth.rightCols(rest) = whole.truth.rightCols(rest);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 4; ++source) {
        expect_same_port(scene, result, source);
    }
}

class coming_and_going : public testing::TestWithParam<bool>
{
};

TEST_P(coming_and_going, everyone_keeps_port_gain_and_phase)
{
    const limits allowed = GetParam() ? shaped_limits : limits{};
    sim::scene description = GetParam() ? over_the_air(mixed_scene(5, 16)) : mixed_scene(5, 22);
    description.transmitters[1].on_air = { { 0, 5 * block + 100 }, { 17 * block + 1900 } };
    description.transmitters[2].on_air = { { 11 * block + 1000 } };
    description.transmitters[3].on_air = { { 0, 17 * block + 300 } };
    const recording scene = record(description, length);
    const separation result = separate(scene.antennas, settings_for(scene));

    const std::array<blocks, 4> stages{ { { 1, 5 }, { 6, 11 }, { 12, 17 }, { 19, 24 } } };
    const std::array<std::vector<int>, 4> on_air{
        { { 0, 1, 3 }, { 0, 3 }, { 0, 2, 3 }, { 0, 1, 2 } }
    };
    std::array<std::set<int>, 4> ports;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        for (const int source : on_air[stage]) {
            ports[source].insert(expect_received(scene, result, source, stages[stage], allowed));
        }
        const Eigen::Index last = stages[stage].last - 1;
        EXPECT_EQ(result.reports[last].num_sources, static_cast<int>(on_air[stage].size()));
        EXPECT_EQ((blocks{ last, last + 1 }.of(result.outputs).rowwise().squaredNorm().array() > 0)
                      .count(),
                  static_cast<int>(on_air[stage].size()));
    }
    for (const std::set<int>& used : ports) {
        EXPECT_EQ(used.size(), 1U);
    }
    const int steady = *ports[0].begin();
    EXPECT_LT(std::abs(gain(scene, result, 0, steady, stages[3]) /
                           gain(scene, result, 0, steady, stages[0]) -
                       1.0),
              0.15);
    EXPECT_TRUE(result.reports[11].ports[*ports[2].begin()].new_source);
    for (std::size_t index = 1; index < result.reports.size(); ++index) {
        EXPECT_FALSE(result.reports[index].ports[steady].new_source) << index;
    }
}

INSTANTIATE_TEST_SUITE_P(symbols_and_pulses, coming_and_going, testing::Bool());

TEST(change, a_stronger_newcomer_without_a_port_is_nulled_and_displaces_nobody)
{
    sim::scene description = mixed_scene(5, 22);
    for (const int late : { 2, 3 }) {
        description.transmitters[late].power_db = 12;
        description.transmitters[late].on_air = { { 10 * block + 500 } };
    }
    const recording scene = record(description, length);
    separator_settings settings = settings_for(scene);
    settings.num_outputs = 2;
    const separation result = separate(scene.antennas, settings);
    expect_same_port(scene, result, 0);
    expect_same_port(scene, result, 1);
    EXPECT_EQ(result.reports.back().num_sources, 4);
}

TEST(change, a_signal_after_long_silence_is_found_at_once)
{
    constexpr std::uint64_t start = 70;
    sim::scene description = sim::make_scene(2, std::vector(2, modulation::QAM16), 25, seed());
    description.channel = sim::dual_polarisation_link(15, seed());
    for (sim::transmitter& source : description.transmitters) {
        source.on_air = { { start * block } };
    }
    const recording scene = record(description, (start + 2) * block);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 2; ++source) {
        EXPECT_EQ(expect_received(scene, result, source, { start, start + 2 }), source);
    }
}

TEST(change, memory_grows_while_the_channel_stands_still)
{
    const recording scene =
        record(over_the_air(sim::make_scene(4, std::vector(3, modulation::QAM16), 40, seed())),
               4 * length);
    const separation result = separate(scene.antennas, settings_for(scene));
    double rise = 0;
    for (int port = 0; port < 3; ++port) {
        rise +=
            best_true_sinr_db(scene, result, port, 95) - best_true_sinr_db(scene, result, port, 0);
    }
    EXPECT_GT(rise / 3, 6);
}

} // namespace
} // namespace gr::bca::test
