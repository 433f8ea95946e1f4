// SPDX-License-Identifier: GPL-3.0-or-later
#include "support/recording.h"
#include "survey/bands.h"
#include "survey/directions.h"
#include "survey/trial.h"

#include <gtest/gtest.h>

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
    const std::vector<band> found = occupied_bands(centred(heard(scene)));
    ASSERT_EQ(found.size(), 2U);
    for (std::size_t k = 0; k < found.size(); ++k) {
        const sim::transmitter& sent = scene.transmitters[k];
        const double width = (found[k].high - found[k].low) * sent.samples_per_symbol;
        EXPECT_NEAR((found[k].low + found[k].high) / 2, sent.carrier_offset, 0.002);
        EXPECT_GT(width, 1);
        EXPECT_LT(width, 1.05 + sent.rolloff);
    }
    EXPECT_TRUE(occupied_bands({ noise(1) }).empty());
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
