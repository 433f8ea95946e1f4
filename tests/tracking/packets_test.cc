// SPDX-License-Identifier: GPL-3.0-or-later
// Short transmissions, each from a new direction.

#include "bca/algebra.h"
#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index length = 100 * block;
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
    unsigned draw = 1000 * seed();
    for (const sim::transmission& burst : sim::transmissions(description, length)) {
        const auto start = static_cast<Eigen::Index>(burst.time.start);
        const auto samples = static_cast<Eigen::Index>(burst.time.end) - start;
        const Eigen::VectorXcd direction =
            random_matrix(description.num_antennas, 1, 2, ++draw).normalized() *
            std::sqrt(description.num_antennas);
        scene.antennas.middleCols(start, samples) +=
            heard_from(direction, scene.truth.row(burst.transmitter).segment(start, samples));
    }
    return scene;
}

separation separate_bursts(const recording& scene)
{
    separator_settings settings = settings_for(scene);
    settings.bursts = true;
    return separate(scene.antennas, settings);
}

//! The share of the bursts that one port carries from first sample to last, above 12 dB.
double share_received(const sim::scene& description)
{
    const recording scene = record_equally_strong(description);
    const separation result = separate_bursts(scene);
    double received = 0;
    double sent = 0;
    for (const sim::transmission& burst : sim::transmissions(description, length)) {
        const auto start = static_cast<Eigen::Index>(burst.time.start);
        const auto samples = static_cast<Eigen::Index>(burst.time.end) - start;
        if (description.transmitters[burst.transmitter].bursts.length == samples) {
            const match found =
                best_match(result.outputs.middleCols(start, samples),
                           scene.truth.row(burst.transmitter).segment(start, samples));
            received += found.sinr_db > 12 ? 1 : 0;
            ++sent;
        }
    }
    return received / sent;
}

TEST(bursts, two_new_ships_in_each_used_slot)
{
    EXPECT_GT(
        share_received(traffic(2, modulation::GMSK, 5, { ais_samples, ais_samples, 0, 0.6, 1 })),
        0.9);
}

TEST(bursts, a_ship_that_follows_another_without_a_gap_is_a_new_source)
{
    const sim::scene description =
        traffic(2, modulation::GMSK, 5, { ais_samples, ais_samples, 0, 1, 1 });
    int news = 0;
    for (const block_report& report : separate_bursts(record_equally_strong(description)).reports) {
        for (const port_report& port : report.ports) {
            news += port.new_source ? 1 : 0;
        }
    }
    EXPECT_NEAR(news / static_cast<double>(sim::transmissions(description, length).size()), 1,
                0.15);
}

TEST(bursts, slots_with_guard_time_and_jitter)
{
    EXPECT_GT(share_received(traffic(2, modulation::FSK, 5, { 1120, ais_samples, 150, 0.8, 1 })),
              0.9);
}

TEST(bursts, unslotted_traffic_of_any_modulation)
{
    for (const auto& [kind, rate] :
         { std::pair(modulation::GMSK, 5.0), std::pair(modulation::QPSK, 1.0),
           std::pair(modulation::PSK8, 2.5), std::pair(modulation::QAM16, 1.0) }) {
        SCOPED_TRACE(static_cast<int>(kind));
        EXPECT_GT(share_received(traffic(4, kind, rate, { 1000, 0, 0, 0.4 })), 0.9);
    }
}

TEST(bursts, longer_than_a_block)
{
    EXPECT_GT(share_received(traffic(3, modulation::QPSK, 1, { 5000, 0, 0, 0.6 })), 0.9);
}

TEST(bursts, a_steady_transmitter_underneath_keeps_its_port_and_phase)
{
    sim::scene description = traffic(4, modulation::GMSK, 5, { ais_samples, 0, 0, 0.4 });
    description.transmitters.push_back({ modulation::QAM16 });
    EXPECT_GT(share_received(description), 0.9);
    const recording scene = record(description, length);
    EXPECT_GT(best_match(separate_bursts(scene).outputs, scene.truth.row(2)).sinr_db, 18);
}

TEST(bursts, blocks_end_at_a_bursts_edges)
{
    sim::scene description = sim::make_scene(2, { modulation::GMSK, modulation::QPSK }, 22, seed());
    description.transmitters[0].samples_per_symbol = 5;
    description.transmitters[0].on_air = { { 2030, 3300 } };
    description.transmitters[1].on_air = { { 2900, 4111 } };
    const separation result = separate_bursts(record(description, 4 * block));
    std::vector<Eigen::Index> edges;
    for (std::size_t index = 1; index < result.reports.size(); ++index) {
        if (result.reports[index].num_sources != result.reports[index - 1].num_sources) {
            edges.push_back(result.starts[index]);
        }
    }
    const std::vector<Eigen::Index> expected{ 2030, 2900, 3300, 4111 };
    ASSERT_EQ(edges.size(), expected.size());
    for (std::size_t k = 0; k < edges.size(); ++k) {
        EXPECT_LE(std::abs(edges[k] - expected[k]), 3);
    }
}

TEST(bursts, noise_and_impulses_make_none)
{
    for (const int antennas : { 2, 5 }) {
        sim::scene description =
            sim::make_scene(antennas, std::vector(2, modulation::QPSK), 0, seed());
        description.transmitters[0].power_db = description.transmitters[1].power_db = -100;
        description.impairments.impulse_rate = 0.001;
        EXPECT_TRUE(separate_bursts(record(description, length)).outputs.isZero(0));
    }
}

} // namespace
} // namespace gr::bca::test
