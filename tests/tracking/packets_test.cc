// SPDX-License-Identifier: GPL-3.0-or-later
// Short transmissions, each from a new direction.

#include "tracking/trial.h"

#include <random>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index length = 30 * block;
constexpr int ais_samples = 1280;

sim::scene
traffic(int antennas, modulation kind, double samples_per_symbol, sim::burst_traffic bursts)
{
    sim::scene description = sim::make_scene(antennas, { kind, kind }, 22, seed()); // 25 dB for two
    for (sim::transmitter& source : description.transmitters) {
        source.samples_per_symbol = samples_per_symbol;
        source.bursts = bursts;
    }
    description.transmitters[0].carrier_offset = 0.002;
    return description;
}

//! Each burst reaches the array from a random direction, all with the same power.
recording record_equally_strong(const sim::scene& description)
{
    recording scene = record(description, length);
    sim::scene silence = description;
    for (sim::transmitter& source : silence.transmitters) {
        source.power_db = -100;
    }
    scene.antennas = record(silence, length).antennas;
    std::mt19937_64 generator(seed());
    std::normal_distribution gaussian;
    const auto draw = [&] { return std::complex{ gaussian(generator), gaussian(generator) }; };
    for (const sim::transmission& burst : sim::transmissions(description, length)) {
        const auto start = static_cast<Eigen::Index>(burst.time.start);
        const auto samples = static_cast<Eigen::Index>(burst.time.end) - start;
        const Eigen::VectorXcd direction =
            Eigen::VectorXcd::NullaryExpr(description.num_antennas, draw).eval().normalized() *
            std::sqrt(description.num_antennas);
        scene.antennas.middleCols(start, samples) +=
            heard_from(direction, scene.truth.row(burst.transmitter).segment(start, samples));
    }
    return scene;
}

separation separate_at_defaults(const recording& scene)
{
    return separate(scene.antennas, settings_for(scene));
}

//! The share of the bursts that one port carries from first sample to last, above 12 dB. Only those
//! count that a receiver trained on the burst gets above 15 dB.
double share_received(const sim::scene& description)
{
    const recording scene = record_equally_strong(description);
    const separation result = separate_at_defaults(scene);
    double received = 0;
    double sent = 0;
    for (const sim::transmission& burst : sim::transmissions(description, length)) {
        const auto start = static_cast<Eigen::Index>(burst.time.start);
        const auto samples = static_cast<Eigen::Index>(burst.time.end) - start;
        const auto truth = scene.truth.row(burst.transmitter).segment(start, samples);
        if (description.transmitters[burst.transmitter].bursts.length == samples &&
            trained_sinr_db(scene.antennas.middleCols(start, samples), truth) > 15) {
            const match found = best_match(result.outputs.middleCols(start, samples), truth);
            received += found.sinr_db > 12 ? 1 : 0;
            ++sent;
        }
    }
    return received / sent;
}

TEST(packets, two_new_ships_in_each_used_slot)
{
    EXPECT_GT(
        share_received(traffic(2, modulation::GMSK, 5, { ais_samples, ais_samples, 0, 0.6, 1 })),
        0.8);
}

TEST(packets, a_ship_that_follows_another_without_a_gap_is_a_new_source)
{
    const sim::scene description =
        traffic(2, modulation::GMSK, 5, { ais_samples, ais_samples, 0, 1, 1 });
    int news = 0;
    for (const block_report& report :
         separate_at_defaults(record_equally_strong(description)).reports) {
        for (const port_report& port : report.ports) {
            news += port.new_source ? 1 : 0;
        }
    }
    // On two antennas, about one ship in five lies too near its predecessor to tell.
    EXPECT_NEAR(news / static_cast<double>(sim::transmissions(description, length).size()), 0.9,
                0.3);
}

TEST(packets, slots_with_guard_time_and_jitter)
{
    EXPECT_GT(share_received(traffic(3, modulation::FSK, 5, { 1120, ais_samples, 150, 0.8, 1 })),
              0.8);
}

TEST(packets, unslotted_traffic_of_any_modulation)
{
    for (const auto& [kind, rate] :
         { std::pair(modulation::GMSK, 5.0), std::pair(modulation::QPSK, 1.0),
           std::pair(modulation::PSK8, 2.5), std::pair(modulation::QAM16, 1.0) }) {
        SCOPED_TRACE(static_cast<int>(kind));
        EXPECT_GT(share_received(traffic(4, kind, rate, { 1000, 0, 0, 0.4 })), 0.8);
    }
}

TEST(packets, longer_than_a_block)
{
    EXPECT_GT(share_received(traffic(3, modulation::QPSK, 1, { 5000, 0, 0, 0.6 })), 0.8);
}

TEST(packets, a_steady_transmitter_underneath_keeps_its_port_and_phase)
{
    sim::scene description = traffic(4, modulation::GMSK, 5, { ais_samples, 0, 0, 0.4 });
    description.transmitters.push_back({ modulation::QAM16 });
    EXPECT_GT(share_received(description), 0.8);
    const recording scene = record(description, length);
    EXPECT_GT(best_match(separate_at_defaults(scene).outputs, scene.truth.row(2)).sinr_db, 18);
}

TEST(packets, blocks_end_at_a_bursts_edges)
{
    sim::scene description = sim::make_scene(2, { modulation::GMSK, modulation::QPSK }, 22, seed());
    description.transmitters[0].samples_per_symbol = 5;
    description.channel = { 1, 0.5F, { 0, 0.5F }, -1 };
    description.transmitters[0].on_air = { { 2030, 3300 } };
    description.transmitters[1].on_air = { { 2900, 4111 } };
    const separation result = separate_at_defaults(record(description, 4 * block));
    std::vector<Eigen::Index> edges;
    for (std::size_t index = 1; index < result.reports.size(); ++index) {
        if (result.reports[index].num_sources != result.reports[index - 1].num_sources) {
            edges.push_back(result.reports[index].time.begin);
        }
    }
    const std::vector<Eigen::Index> expected{ 2030, 2900, 3300, 4111 };
    ASSERT_EQ(edges.size(), expected.size());
    for (std::size_t k = 0; k < edges.size(); ++k) {
        // Doubtful samples go with the burst.
        EXPECT_LE(std::abs(edges[k] - expected[k]), 12);
    }
}

TEST(packets, are_clean_from_their_first_sample)
{
    constexpr Eigen::Index head = 48;
    sim::scene description = traffic(4, modulation::QPSK, 1, {});
    description.max_condition = 3;
    description.transmitters[1].on_air = { { 3000, 3600 },
                                           { 2 * block - 100, 5000 },
                                           { 9000, 9400 } };
    const recording scene = record(description, 5 * block);
    const separation result = separate_at_defaults(scene);
    for (const sim::interval& sent : description.transmitters[1].on_air) {
        const auto start = static_cast<Eigen::Index>(sent.start);
        const stretch first{ start, start + head };
        EXPECT_GT(best_match(first.of(result.outputs), first.of(scene.truth).row(1)).sinr_db, 15)
            << start;
    }
}

TEST(packets, a_keyed_sensor_keeps_its_port_and_gain_from_pulse_to_pulse)
{
    sim::scene description = sim::make_scene(2, { modulation::TONE }, 22, seed());
    description.channel = { 1, { 0.3F, 0.8F } };
    description.transmitters[0].carrier_offset = 0.03;
    std::vector<stretch> pulses;
    for (Eigen::Index k = 0, start = 3000; k < 40; ++k) {
        pulses.push_back({ start, start + (k % 3 == 0 ? 250 : 125) });
        description.transmitters[0].on_air.push_back(
            { static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(pulses.back().end) });
        start = pulses.back().end + (k == 20 ? 9000 : 250);
    }
    const recording scene = record(description, pulses.back().end + block);
    const separation result = separate(scene.antennas, { 2, 2 });
    const int port = best_match(result.outputs, scene.truth.row(0)).port;
    const double first = std::abs(gain(scene, result, 0, port, pulses[0]));
    for (const stretch pulse : pulses) {
        EXPECT_NEAR(20 * std::log10(std::abs(gain(scene, result, 0, port, pulse)) / first), 0, 1)
            << pulse.begin;
    }
    EXPECT_EQ(result.new_sources(0, { 0, length }) + result.new_sources(1, { 0, length }), 1);
}

TEST(packets, noise_and_impulses_make_none)
{
    for (const int antennas : { 2, 5 }) {
        sim::scene description =
            sim::make_scene(antennas, std::vector(2, modulation::QPSK), 0, seed());
        description.transmitters[0].power_db = description.transmitters[1].power_db = -100;
        description.impairments.impulse_rate = 0.001;
        EXPECT_TRUE(separate_at_defaults(record(description, length)).outputs.isZero(0));
    }
}

TEST(packets, keep_their_last_samples_when_the_next_begins_in_them)
{
    sim::scene description = sim::make_scene(2, std::vector(2, modulation::GMSK), 30, seed());
    description.max_condition = 2;
    description.transmitters[0].samples_per_symbol = 3;
    description.transmitters[1].samples_per_symbol = 3.4;
    recording scene = record(description, length);
    const Eigen::MatrixXcf channel = scene.channel.cast<std::complex<float>>();
    scene.antennas -= channel * scene.truth;

    constexpr Eigen::Index slot = 1500;
    const auto overlap_after = [](Eigen::Index turn) { return 2 + turn % 12; };
    const Eigen::Index turns = length / slot - 1;
    for (Eigen::Index turn = 0; turn <= turns; ++turn) {
        const Eigen::Index samples = slot + overlap_after(turn);
        scene.antennas.middleCols(turn * slot, samples) +=
            channel.col(turn % 2) * scene.truth.row(turn % 2).segment(turn * slot, samples);
    }
    const separation result = separate_at_defaults(scene);
    int whole = 0;
    for (Eigen::Index turn = 2; turn < turns; ++turn) {
        // One sample that is lost among these leaves 18 dB.
        const Eigen::Index end = (turn + 1) * slot + overlap_after(turn);
        const stretch tail{ end - 64, end };
        whole +=
            best_match(tail.of(result.outputs), tail.of(scene.truth).row(turn % 2)).sinr_db > 20
                ? 1
                : 0;
    }
    EXPECT_GT(whole, 0.9 * static_cast<double>(turns - 2));
}

} // namespace
} // namespace gr::bca::test
