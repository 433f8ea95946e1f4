// SPDX-License-Identifier: GPL-3.0-or-later
// Input that cannot be separated must not be tagged as if it had been.

#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index count = 8;

separation expect_no_boast(const recording& scene, int ports, Eigen::Index from = 0)
{
    separator_settings settings = settings_for(scene);
    settings.num_outputs = ports;
    separation result = separate(scene.antennas, settings);
    for (const placed_report& report : result.during(blocks(from, count), scorable)) {
        for (int port = 0; port < ports; ++port) {
            SCOPED_TRACE(testing::Message() << "port " << port << " at " << report.time.begin);
            const double truth = best_true_sinr_db(scene, result, port, report.time);
            EXPECT_LT(report.ports[port].sinr_db, std::max(truth, 3.0) + 3);
            EXPECT_TRUE(!report.ports[port].locked || truth > 1) << truth;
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
        const separation result = separate(scene.antennas, settings_for(scene));
        for (int port = 0; port < 2; ++port) {
            // Four weights fit anything to hardly more samples.
            EXPECT_TRUE(
                !result.reports[0].ports[port].locked ||
                (samples >= 8 && best_true_sinr_db(scene, result, port, { 0, samples }) > 3))
                << samples;
        }
    }
}

TEST(honesty, noise_sources_that_nothing_tells_apart_are_neither_locked_nor_silenced)
{
    for (const int sources : { 2, 4 }) {
        const recording scene = record(
            sim::make_scene(5, std::vector(sources, modulation::NOISE), 30, seed()), count * block);
        const separation result = expect_no_boast(scene, 2);
        for (const placed_report& report : result.reports) {
            EXPECT_EQ(report.locked_ports(), 0);
            EXPECT_GT(report.time.of(result.outputs).rowwise().squaredNorm().minCoeff(), 0);
        }
    }
}

//! A filter with nearly as many weights as samples can make a constellation of anything.
TEST(honesty, a_stretch_that_is_short_for_its_filter_is_seldom_boasted_about)
{
    struct setup {
        int taps;
        int block_length;
        int burst_length;
    };
    for (const auto [taps, block_length, burst_length] :
         { setup{ 23, 2048, 200 }, setup{ 7, 16, 0 } }) {
        sim::scene description = sim::make_scene(2, std::vector(2, modulation::QPSK), 20, seed());
        for (sim::transmitter& source : description.transmitters) {
            source.bursts = { burst_length };
        }
        const recording scene = record(description, 3 * block);
        separator_settings settings{ 2, 2, block_length };
        settings.taps = taps;
        settings.bursts = burst_length > 0;
        separation result = separate(scene.antennas, settings);
        const Eigen::Index rest = scene.antennas.cols() - result.delay;
        result.outputs.leftCols(rest) = result.outputs.rightCols(rest).eval();
        const auto reports = result.during({ result.delay, rest }, min_block_length);
        ASSERT_GT(reports.size(), 10U);
        std::size_t boasts = 0;
        for (const placed_report& report : reports) {
            const stretch time{ report.time.begin - result.delay, report.time.end - result.delay };
            for (int port = 0; port < 2; ++port) {
                // Chance moves the truth of 16 samples by a few dB.
                const double truth = best_true_sinr_db(scene, result, port, time);
                boasts += report.ports[port].sinr_db > std::max(truth, 3.0) + 6 ? 1 : 0;
            }
        }
        EXPECT_LT(boasts, 0.06 * 2 * reports.size()) << taps << " taps";
    }
}

// Two QPSK signals on one clock can add up to a true 16-QAM, so some tags have to be wrong.
TEST(honesty, more_transmitters_than_antennas_seldom_make_a_tag_boast)
{
    int tags = 0;
    int boasts = 0;
    for (int draw = 0; draw < 16; ++draw) {
        const int antennas = 2 + draw % 2;
        sim::scene description =
            draw % 4 < 2
                ? mixed_scene(antennas, 25)
                : sim::make_scene(antennas, std::vector(antennas + 1, modulation::QPSK), 30, 0);
        description.seed = 16 * seed() + draw;
        const recording scene = record(description, 4 * block);
        const separation result = separate(scene.antennas, { antennas, antennas });
        for (const placed_report& report : result.during(blocks(0, 4), scorable)) {
            for (int port = 0; port < antennas; ++port) {
                const double truth = best_true_sinr_db(scene, result, port, report.time);
                ++tags;
                boasts += report.ports[port].sinr_db > std::max(truth, 3.0) + 3 ? 1 : 0;
            }
        }
    }
    EXPECT_LT(boasts, 0.2 * tags);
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
        record(over_the_air(sim::make_scene(3, std::vector(7, modulation::QPSK), 25, seed())),
               count * block);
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
            const recording quiet = record(source, 5 * block);
            source.set_snr_db(12);
            const recording noisy = record(source, (count - 5) * block);
            recording scene{ streams(antennas, count * block), streams(4, count * block), {} };
            scene.antennas << quiet.antennas, noisy.antennas;
            scene.truth << quiet.truth, noisy.truth;
            expect_no_boast(scene, 4, 3);
        }
    }
}

} // namespace
} // namespace gr::bca::test
