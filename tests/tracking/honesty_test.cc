// SPDX-License-Identifier: GPL-3.0-or-later
// Input that cannot be separated must not be tagged as if it had been.

#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index count = 24;

separation expect_no_boast(const recording& scene, int ports, Eigen::Index from = 0)
{
    separator_settings settings = settings_for(scene);
    settings.num_outputs = ports;
    separation result = separate(scene.antennas, settings);
    for (Eigen::Index index = from; index < count; ++index) {
        for (int port = 0; port < ports; ++port) {
            const double truth = best_true_sinr_db(scene, result, port, index);
            const port_report& tags = result.reports[index].ports[port];
            EXPECT_LT(tags.sinr_db, std::max(truth, 3.0) + 3)
                << "port " << port << ", block " << index;
            EXPECT_TRUE(!tags.locked || truth > 2) << "port " << port << ", block " << index;
        }
    }
    return result;
}

TEST(honesty, noise_alone_leaves_every_port_idle)
{
    for (const int antennas : { 1, 2, 5, 16 }) {
        sim::scene description = sim::make_scene(antennas, { modulation::QPSK }, 0, seed());
        description.transmitters[0].power_db = -100;
        const separation result = expect_no_boast(record(description, count * block), antennas);
        EXPECT_TRUE(result.outputs.isZero(0));
        EXPECT_EQ(result.reports.back().obstacle, obstacle::NO_SIGNAL);
    }
}

TEST(honesty, a_handful_of_samples_proves_nothing)
{
    for (const int samples : { 1, 4, 5, 6, 8 }) {
        const recording scene =
            record(sim::make_scene(4, std::vector(2, modulation::QPSK), 35, seed()), samples);
        EXPECT_EQ(separate(scene.antennas, settings_for(scene)).locked_ports(0), 0) << samples;
    }
}

TEST(honesty, gaussian_sources_never_lock)
{
    for (const int sources : { 1, 3, 5 }) {
        const recording scene = record(
            sim::make_scene(5, std::vector(sources, modulation::NOISE), 30, seed()), count * block);
        const separation result = expect_no_boast(scene, 3);
        for (Eigen::Index index = 0; index < count; ++index) {
            EXPECT_EQ(result.locked_ports(index), 0);
        }
    }
}

TEST(honesty, more_transmitters_than_antennas)
{
    for (const int antennas : { 2, 3 }) {
        SCOPED_TRACE(antennas);
        expect_no_boast(record(mixed_scene(antennas, 25), count * block), antennas);
        expect_no_boast(
            record(
                sim::make_scene(antennas, std::vector(antennas + 1, modulation::QPSK), 30, seed()),
                count * block),
            antennas);
    }
}

TEST(honesty, more_pulse_shaped_transmitters_than_antennas)
{
    for (const int antennas : { 1, 2, 3 }) {
        SCOPED_TRACE(antennas);
        expect_no_boast(record(over_the_air(mixed_scene(antennas, 25)), count * block), antennas);
    }
}

TEST(honesty, one_transmitter_too_many_at_the_same_symbol_rate)
{
    sim::scene description =
        over_the_air(sim::make_scene(2, std::vector(3, modulation::QPSK), 30, seed()));
    for (sim::transmitter& source : description.transmitters) {
        source.samples_per_symbol = 4;
    }
    expect_no_boast(record(description, count * block), 2);
}

TEST(honesty, a_crowd_is_named_as_the_obstacle)
{
    const recording scene =
        record(sim::make_scene(3, std::vector(8, modulation::QPSK), 25, seed()), count * block);
    EXPECT_EQ(expect_no_boast(scene, 3).reports.back().obstacle, obstacle::TOO_MANY_TRANSMITTERS);
}

TEST(honesty, two_transmitters_in_one_direction)
{
    for (const bool shaped : { false, true }) {
        SCOPED_TRACE(shaped);
        sim::scene description =
            sim::make_scene(3, { modulation::QPSK, modulation::QAM16 }, 25, seed());
        description.channel = { 1, 0.9F, { 0, 1 }, { 0, 0.9F }, -0.5F, -0.45F };
        expect_no_boast(record(shaped ? over_the_air(description) : description, count * block), 2,
                        2);
    }
}

TEST(honesty, a_rise_of_the_noise_shows_in_its_own_block)
{
    for (const int antennas : { 4, 6 }) {
        for (const bool shaped : { false, true }) {
            SCOPED_TRACE(testing::Message() << antennas << " " << shaped);
            sim::simulator source(shaped ? over_the_air(mixed_scene(antennas, 25))
                                         : mixed_scene(antennas, 25));
            const recording quiet = record(source, 13 * block);
            source.set_snr_db(12);
            const recording noisy = record(source, (count - 13) * block);
            recording scene{ streams(antennas, count * block), streams(4, count * block), {} };
            scene.antennas << quiet.antennas, noisy.antennas;
            scene.truth << quiet.truth, noisy.truth;
            expect_no_boast(scene, 4, 8);
        }
    }
}

} // namespace
} // namespace gr::bca::test
