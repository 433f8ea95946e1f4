// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/recording.h"
#include "support/seed.h"
#include "survey/bands.h"
#include "survey/directions.h"
#include "survey/trial.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace gr::bca::survey {
namespace {

using sim::modulation;

constexpr int length = 1 << 16;

stretch heard(const sim::scene& scene)
{
    const test::streams antennas = test::record(scene, length).antennas;
    stretch channels;
    for (const auto& row : antennas.rowwise()) {
        channels.emplace_back(row.begin(), row.end());
    }
    return channels;
}

std::vector<sample> noise(float deviation, sample mean = 0)
{
    std::mt19937 random(1);
    std::normal_distribution<float> normal(0, deviation);
    std::vector<sample> samples(length);
    std::generate(samples.begin(), samples.end(), [&] {
        return mean + sample{ normal(random), normal(random) };
    });
    return samples;
}

std::vector<sample> in_8_bits(std::vector<sample> samples)
{
    const auto convert = [](float value) { return std::clamp(std::round(value), -128.0F, 127.0F); };
    for (sample& value : samples) {
        value = { convert(value.real()), convert(value.imag()) };
    }
    return samples;
}

TEST(levels, tell_power_from_dc_and_leave_bad_samples_out)
{
    std::vector<sample> channel = noise(0.1F, { 0.3F, -0.4F });
    std::fill_n(channel.begin(), length / 4, NAN);
    const levels measured = measure_levels(channel);
    EXPECT_NEAR(measured.power, 0.02, 0.0005);
    EXPECT_NEAR(measured.dc_power, 0.25, 0.002);
    EXPECT_EQ(measured.bad_share, 0.25);
    EXPECT_EQ(measured.clipped_share, 0);
    EXPECT_EQ(measure_levels(std::vector<sample>(1000, { 0.1F, 0.7F })).power, 0);
}

TEST(levels, find_clipping_without_knowing_the_full_scale)
{
    // A Gaussian lies beyond two deviations 4.55 % of the time.
    EXPECT_NEAR(measure_levels(in_8_bits(noise(127.0F / 2))).clipped_share, 0.0455, 0.003);
    for (const float deviation : { 0.3F, 1.0F, 3.0F, 20.0F }) {
        EXPECT_EQ(measure_levels(in_8_bits(noise(deviation))).clipped_share, 0) << deviation;
    }
}

TEST(bands, lie_where_the_transmitters_are)
{
    sim::scene scene = sim::make_scene(3, { modulation::QPSK, modulation::QPSK }, 5);
    scene.transmitters[0].samples_per_symbol = 10;
    scene.transmitters[0].carrier_offset = -0.2;
    scene.transmitters[1].samples_per_symbol = 40;
    scene.transmitters[1].carrier_offset = 0.3;
    scene.impairments.dc = 1;
    const std::vector<band> found = occupied_channels(centred(heard(scene)));
    ASSERT_EQ(found.size(), 2U);
    for (std::size_t k = 0; k < found.size(); ++k) {
        const sim::transmitter& sent = scene.transmitters[k];
        const double width = (found[k].high - found[k].low) * sent.samples_per_symbol;
        EXPECT_NEAR((found[k].low + found[k].high) / 2, sent.carrier_offset, 0.002);
        EXPECT_GT(width, 1 + sent.rolloff);
        EXPECT_LT(width, 1.8);
    }
    EXPECT_TRUE(occupied_channels({ noise(1) }).empty());
}

sim::transmitter narrow(modulation kind, double power_db, double samples_per_symbol, double offset)
{
    return { kind, power_db, samples_per_symbol, 0.35, offset };
}

std::vector<double> centres_in(const std::vector<sim::transmitter>& transmitters)
{
    sim::scene scene = sim::make_scene(5, {}, 0, test::seed());
    scene.transmitters = transmitters;
    std::vector<double> centres;
    for (const band& found : occupied_channels(heard(scene))) {
        centres.push_back(found.centre());
    }
    return centres;
}

TEST(bands, include_the_brief_and_the_weak_but_no_skirts)
{
    sim::transmitter brief = narrow(modulation::QPSK, 3, 10, -0.3);
    brief.on_air = { { 30000, 31000 } };
    sim::transmitter keyed = narrow(modulation::OFDM, 20, 20, 0);
    keyed.on_air = { { 5000, 20000 }, { 40000, 50000 } };
    const sim::transmitter weak = narrow(modulation::QPSK, -12, 30, 0.3);
    EXPECT_THAT(centres_in({ brief, keyed, weak }),
                testing::Pointwise(testing::DoubleNear(0.015), { -0.3, 0.0, 0.3 }));
}

TEST(bands, join_signals_that_collide_and_part_those_that_are_neighbours)
{
    EXPECT_THAT(
        centres_in({ narrow(modulation::QPSK, 10, 25, 0.1), narrow(modulation::GMSK, 5, 25, 0.105),
                     narrow(modulation::QPSK, 0, 25, 0.17) }),
        testing::Pointwise(testing::DoubleNear(0.006), { 0.1, 0.17 }));
}

TEST(bands, are_not_found_in_a_receivers_own_passband)
{
    sim::scene scene = sim::make_scene(5, {}, 0, test::seed());
    stretch channels = heard(scene);
    for (std::vector<sample>& channel : channels) {
        // The edges are 6 dB below the middle.
        std::adjacent_difference(channel.begin(), channel.end(), channel.begin(),
                                 [](sample now, sample before) { return now + before / 3.0F; });
    }
    // One false alarm in a hundred captures is allowed for, and is a few bins wide.
    for (const band& found : occupied_channels(channels)) {
        EXPECT_LT(found.width(), 0.03);
    }
}

TEST(directions, show_the_noise_floor_and_an_antenna_that_hears_nothing)
{
    stretch channels = heard(sim::make_scene(4, { modulation::QPSK }, 20));
    channels[0] = noise(std::sqrt(0.005F));
    const directions found = find_directions(channels);
    EXPECT_GT(found.eigenvalues[0], 0.1);
    EXPECT_NEAR(found.eigenvalues[1], 0.01, 0.0005);
    EXPECT_NEAR(found.eigenvalues[3], 0.01, 0.0005);
    EXPECT_EQ(found.isolated, std::vector<bool>({ true, false, false, false }));
    EXPECT_EQ(find_directions(heard(sim::make_scene(2, {}, 20))).isolated, std::vector<bool>(2));
}

TEST(directions, see_bursts_under_a_steady_transmitter_but_not_in_impulses)
{
    sim::scene scene = sim::make_scene(3, { modulation::QPSK, modulation::GMSK }, 25);
    scene.transmitters[0].power_db = 10;
    scene.transmitters[1].samples_per_symbol = 5;
    sim::scene impulsive = scene;
    impulsive.impairments.impulse_rate = 1e-4;
    EXPECT_FALSE(find_directions(heard(scene)).bursty);
    EXPECT_FALSE(find_directions(heard(impulsive)).bursty);
    scene.transmitters[1].bursts.length = 1280;
    EXPECT_TRUE(find_directions(heard(scene)).bursty);
}

TEST(trial, counts_the_transmitters)
{
    separator_settings settings;
    settings.num_inputs = settings.num_outputs = 4;
    for (int count = 0; count <= 3; ++count) {
        const auto scene = sim::make_scene(4, std::vector(count, modulation::QPSK), 25);
        const trial found = try_separator<sample>(heard(scene), settings);
        EXPECT_EQ(found.usual_sources, count);
        EXPECT_EQ(found.obstacle, count > 0 ? obstacle::NONE : obstacle::NO_SIGNAL);
    }
}

} // namespace
} // namespace gr::bca::survey
