// SPDX-License-Identifier: GPL-3.0-or-later
// Channels that move, and transmitters that come and go.

#include "tracking/trial.h"

#include <set>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index length = 24 * block;
constexpr limits shaped_limits{ 1 };

//! Expects the source before and after blocks 10 and 11, on the same port.
int expect_same_port(const recording& scene,
                     const separation& result,
                     int source,
                     limits allowed = {})
{
    const int port = expect_received(scene, result, source, blocks(2, 10), allowed);
    EXPECT_EQ(expect_received(scene, result, source, blocks(12, 24), allowed), port) << source;
    return port;
}

//! From within block 10 on, the antennas hear `later`.
recording spliced(recording scene, const streams& later)
{
    const Eigen::Index rest = length - (10 * block + 777);
    scene.antennas.rightCols(rest) = later.rightCols(rest);
    return scene;
}

//! Expects each source on one port, and on average near the receiver that knows the channel at
//! every moment. The outputs' phases may wander with the paths, so each is scored in short pieces.
void expect_followed(const sim::scene& description, double allowed_gap)
{
    constexpr Eigen::Index piece = 256;
    constexpr Eigen::Index count = 12 * block / piece;
    constexpr Eigen::Index first = count / 3;
    const recording scene = record(description, count * piece);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < scene.truth.rows(); ++source) {
        sim::simulator replay(description);
        record(replay, first * piece - piece / 2);
        std::set<int> ports;
        double gap = 0;
        for (Eigen::Index k = first; k < count; ++k) {
            const stretch time{ k * piece, (k + 1) * piece };
            const match found =
                best_match(time.of(result.outputs), time.of(scene.truth).row(source));
            ports.insert(found.port);
            gap +=
                (oracle_sinr_db(record(replay, piece), source) - found.sinr_db) / (count - first);
        }
        EXPECT_LT(gap, allowed_gap) << "source " << source;
        EXPECT_EQ(ports.size(), 1U) << "source " << source;
        EXPECT_EQ(result.new_sources(*ports.begin(), { first * piece, count * piece }), 0);
    }
}

//! Two transmitters on four antennas, as symbols or as pulses.
class motion : public testing::TestWithParam<bool>
{
protected:
    static sim::scene scene(double doppler)
    {
        sim::scene description =
            sim::make_scene(4, { modulation::QPSK, modulation::QAM16 }, 18, seed());
        description.doppler = doppler;
        return GetParam() ? over_the_air(description) : description;
    }
};

TEST_P(motion, slow_fading) { expect_followed(scene(2e-6), 0.5); }
TEST_P(motion, walking) { expect_followed(scene(2e-5), 1); }
TEST_P(motion, driving) { expect_followed(scene(1e-4), 2); }

TEST_P(motion, tuners_that_drift_apart)
{
    sim::scene description = scene(0);
    for (const double offset : { 0.0, 3e-5, -2e-5, 1e-5 }) {
        description.impairments.tuners.push_back({ 0, 0, 0, offset });
    }
    expect_followed(description, 1.5);
}

INSTANTIATE_TEST_SUITE_P(symbols_and_pulses, motion, testing::Bool());

TEST(motion_of_noise, a_moving_interferer_takes_one_port_and_leaves_the_other_clear)
{
    sim::scene description =
        over_the_air(sim::make_scene(4, { modulation::QAM16, modulation::OFDM }, 22, seed()));
    description.transmitters[1] = { modulation::OFDM, 10 };
    description.doppler = 2e-5;
    const recording scene = record(description, length / 2);
    const separation result = separate(scene.antennas, { 4, 4 });
    int clear = 0;
    constexpr Eigen::Index piece = 256;
    for (Eigen::Index at = 4 * block; at < length / 2; at += piece) {
        const stretch time{ at, at + piece };
        clear +=
            best_match(time.of(result.outputs), time.of(scene.truth).row(0)).sinr_db > 15 ? 1 : 0;
    }
    EXPECT_GT(clear, 0.9 * 8 * block / piece);
    EXPECT_EQ(result.reports.back().num_sources, 2);
}

TEST(motion_with_echoes, an_output_keeps_its_delay)
{
    sim::scene description = over_the_air(sim::make_scene(4, { modulation::QPSK }, 22, seed()));
    description.echoes = { { 3, -12 } };
    description.doppler = 1e-5;
    const recording scene = record(description, 4 * length);
    const separation result = separate(scene.antennas, settings_for(scene));
    const stretch last{ 4 * length - block, 4 * length - block / 2 };
    EXPECT_GT(filtered_sinr_db(last.of(result.outputs).row(0), last.of(scene.truth).row(0), -1, 1),
              15);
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
            expect_received(steady, result, source, blocks(9, 13));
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

    const std::array stages{ blocks(1, 5), blocks(6, 11), blocks(12, 17), blocks(19, 24) };
    const std::array<std::vector<int>, 4> on_air{
        { { 0, 1, 3 }, { 0, 3 }, { 0, 2, 3 }, { 0, 1, 2 } }
    };
    std::array<std::set<int>, 4> ports;
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
        for (const int source : on_air[stage]) {
            ports[source].insert(expect_received(scene, result, source, stages[stage], allowed));
        }
        const placed_report last = result.during(stages[stage], scorable).back();
        EXPECT_EQ(last.num_sources, static_cast<int>(on_air[stage].size()));
        EXPECT_EQ((last.time.of(result.outputs).rowwise().squaredNorm().array() > 0).count(),
                  last.num_sources);
    }
    for (const std::set<int>& used : ports) {
        EXPECT_EQ(used.size(), 1U);
    }
    const int steady = *ports[0].begin();
    EXPECT_LT(std::abs(gain(scene, result, 0, steady, stages[3]) /
                           gain(scene, result, 0, steady, stages[0]) -
                       1.0),
              0.15);
    EXPECT_EQ(result.new_sources(*ports[2].begin(), blocks(11, 12)), 1);
    EXPECT_EQ(result.new_sources(steady, blocks(1, 24)), 0);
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
        EXPECT_EQ(expect_received(scene, result, source, blocks(start, start + 2)), source);
    }
}

} // namespace
} // namespace gr::bca::test
