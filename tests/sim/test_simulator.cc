// SPDX-License-Identifier: GPL-3.0-or-later
#include "measures.h"

#include <gmock/gmock.h>

#include <set>

namespace gr::bca::test {
namespace {

sim::scene scene_with_everything()
{
    auto scene = seeded(3,
                        { modulation::QAM16, modulation::GMSK, modulation::FM, modulation::OQPSK,
                          modulation::PI4QPSK, modulation::SSB, modulation::OFDM },
                        20);
    scene.transmitters[0].on_air = { { 100, 1000 }, { 1500, sim::forever } };
    scene.transmitters[1].samples_per_symbol = 4.3;
    scene.transmitters[1].bursts.length = 300;
    scene.transmitters[2].carrier_offset = 0.01;
    for (int k = 3; k < 7; ++k)
        scene.transmitters[k].samples_per_symbol = 2.7;
    scene.transmitters[3].backoff_db = 0;
    scene.transmitters[3].linewidth = 1e-4;
    scene.transmitters[4].carrier_drift = 1e-7;
    scene.correlation = 0.3;
    scene.jumps = { 777 };
    scene.doppler = 1e-5;
    scene.echoes = { { 1.4, -6 }, { 3, -3, 1234 } };
    scene.antenna_delays = { 0, 700, 0.5 };
    scene.impairments = { 0.1, 0.01, 20, 8, 12, 900, 300, { {}, { 3, 1, 0.1, 1e-4, 1e-5 }, {} } };
    return scene;
}

TEST(simulator, gives_the_same_stream_however_it_is_cut_up)
{
    const recording whole = record(scene_with_everything(), 5000);
    sim::simulator source(scene_with_everything());
    for (int start = 0, size = 0; start + size <= 5000;
         start += size, size = (7 * size + 1) % 613) {
        const recording part = record(source, size);
        ASSERT_TRUE(part.antennas == whole.antennas.middleCols(start, size)) << start;
        ASSERT_TRUE(part.truth == whole.truth.middleCols(start, size)) << start;
    }
}

TEST(simulator, every_modulation_has_unit_power_at_any_rate)
{
    for (const std::string& name : sim::modulation_names())
        for (const double rate : { 1.0, 2.0, 3.7 }) {
            auto scene = seeded(1, { sim::modulation_from_name(name) }, 30);
            scene.transmitters[0].samples_per_symbol = rate;
            const bool slow = name == "ssb"; // its power changes with each syllable
            const streams sent = record(scene, (slow ? 100 : 4) * length).truth;
            EXPECT_NEAR(power(sent.row(0)), 1, slow ? 0.12 : 0.04) << name << rate;
        }
}

TEST(simulator, sends_every_point_of_a_constellation)
{
    for (const auto& [name, size] : { std::pair{ "BPSK", 2U },
                                      { "8psk", 8U },
                                      { "32qam", 32U },
                                      { "128qam", 128U },
                                      { "256qam", 256U },
                                      { "16apsk", 16U },
                                      { "32apsk", 32U },
                                      { "pi4qpsk", 8U },
                                      { "ook", 2U } }) {
        const streams sent =
            record(seeded(1, { sim::modulation_from_name(name) }, 30), length).truth;
        std::set<std::pair<float, float>> points;
        for (const auto point : sent.row(0))
            points.emplace(point.real(), point.imag());
        EXPECT_EQ(points.size(), size) << name;
    }
}

TEST(simulator, shaped_pulses_fill_the_raised_cosine_about_their_carrier)
{
    auto scene = seeded(1, { modulation::QPSK }, 30);
    scene.transmitters[0] = { modulation::QPSK, 0, 5, 0.5, 0.2 };
    const streams sent = record(scene, 10 * length).truth;
    EXPECT_NEAR(density(sent.row(0), 0.2), 5, 0.5);
    EXPECT_NEAR(density(sent.row(0), 0.3), 2.5, 0.25);
    EXPECT_LT(density(sent.row(0), 0.38), 1e-4);
}

TEST(simulator, gmsk_turns_at_most_a_quarter_in_a_symbol)
{
    auto scene = seeded(1, { modulation::GMSK }, 30);
    scene.transmitters[0].samples_per_symbol = 5;
    const Eigen::ArrayXcf sent = record(scene, length).truth.row(0);
    const Eigen::ArrayXf turns = (sent.tail(length - 5) / sent.head(length - 5)).arg().abs();
    EXPECT_NEAR(turns.maxCoeff(), M_PI / 2, 1e-3);
}

TEST(simulator, antennas_hear_the_reported_channel_and_noise)
{
    auto scene = seeded(4, { modulation::QPSK, modulation::QAM16, modulation::NOISE }, 20);
    scene.transmitters[1].power_db = -10;
    const recording heard = record(scene, length);
    const streams noise =
        heard.antennas - heard.channel.cast<std::complex<float>>().lazyProduct(heard.truth);
    EXPECT_NEAR(noise.cwiseAbs2().mean(), 0.01, 2e-4);
    EXPECT_LT(correlation(noise.row(0), noise.row(1)), 0.03);
    for (int source = 0; source < 3; ++source)
        EXPECT_NEAR(trained_sinr_db(heard.antennas, heard.truth.row(source)),
                    oracle_sinr_db(heard, source), 0.15);
}

TEST(simulator, a_condition_number_of_one_makes_the_columns_orthogonal)
{
    auto scene = seeded(6, std::vector(4, modulation::QPSK), 30);
    scene.max_condition = 1;
    const Eigen::MatrixXcd channel = record(scene, 1).channel;
    const Eigen::MatrixXcd gram = channel.adjoint().lazyProduct(channel);
    EXPECT_TRUE((gram / gram(0, 0)).isIdentity(1e-5));
}

TEST(simulator, correlation_falls_with_the_distance_between_transmitters)
{
    auto scene = seeded(3, std::vector(3, modulation::UNIFORM), 30);
    scene.correlation = 0.7;
    const streams sent = record(scene, length).truth;
    EXPECT_NEAR(correlation(sent.row(0), sent.row(1)), 0.67, 0.03);
    EXPECT_NEAR(correlation(sent.row(0), sent.row(2)), 0.46, 0.03);
    EXPECT_NEAR(power(sent.row(2)), 1, 0.02);
}

TEST(simulator, switches_at_the_next_sample)
{
    sim::simulator source(seeded(2, { modulation::QPSK }, 30));
    record(source, 100);
    source.set_enabled(0, false);
    source.set_snr_db(10);
    const recording silent = record(source, length);
    EXPECT_TRUE(silent.truth.isZero(0) && silent.channel.isZero(0));
    EXPECT_NEAR(power(silent.antennas.row(1)), 0.1, 0.003);
    EXPECT_THROW(source.set_enabled(1, true), std::invalid_argument);
}

TEST(simulator, bursts_are_as_listed_and_each_comes_from_a_new_direction)
{
    for (const int slot : { 0, 120 }) {
        auto scene = seeded(4, { modulation::QPSK }, noiseless_db);
        scene.transmitters[0].bursts = { 100, slot, 20, 0.4 };
        const recording heard = record(scene, length);
        const auto bursts = sim::transmissions(scene, length);
        EXPECT_NEAR(bursts.size(), 0.4 * length / std::max(slot, 100), 30);
        Eigen::RowVectorXf expected = Eigen::RowVectorXf::Zero(length);
        for (const auto& [transmitter, time] : bursts) {
            const auto span = Eigen::seq(time.start, time.end - 1);
            expected(span).setOnes();
            EXPECT_GT(true_sinr_db(heard.antennas.row(0)(span), heard.truth.row(transmitter)(span)),
                      100);
        }
        EXPECT_TRUE(heard.truth.cwiseAbs2().isApprox(expected));
        EXPECT_LT(true_sinr_db(heard.antennas.row(0), heard.truth.row(0)), -8);
    }
}

TEST(simulator, bursts_may_keep_their_channel)
{
    auto scene = seeded(2, { modulation::OOK }, noiseless_db);
    scene.transmitters[0].bursts = { 100, 0, 0, 0.4, 0, true };
    const recording heard = record(scene, length);
    EXPECT_NEAR(power(heard.truth.row(0)), 0.4, 0.15);
    EXPECT_GT(true_sinr_db(heard.antennas.row(0), heard.truth.row(0)), 100);
}

TEST(simulator, a_group_collides_in_every_slot_that_it_uses)
{
    auto scene = seeded(2, { modulation::GMSK, modulation::GMSK }, 25);
    for (auto& ship : scene.transmitters)
        ship.bursts = { 100, 120, 0, 0.3, 1 };
    const streams sent = record(scene, length).truth;
    EXPECT_GT(power(sent.row(0)), 0.1);
    EXPECT_TRUE(sent.row(0).cwiseAbs().isApprox(sent.row(1).cwiseAbs()));
}

TEST(simulator, the_channel_jumps_at_the_given_sample)
{
    auto scene = seeded(2, { modulation::QPSK, modulation::QPSK }, 30);
    scene.channel = sim::dual_polarisation_link(20, seed());
    scene.jumps = { 1000 };
    sim::simulator source(scene);
    const Eigen::MatrixXcd before = record(source, 1000).channel;
    EXPECT_NEAR(std::abs(before(0, 1) / before(0, 0)), 0.1, 1e-6);
    EXPECT_GT((record(source, 1).channel - before).norm(), 0.5);
}

TEST(simulator, fading_decorrelates_as_the_bessel_function)
{
    auto scene = seeded(32, std::vector(16, modulation::TONE), 30);
    scene.doppler = 2e-3;
    sim::simulator source(scene);
    const Eigen::VectorXcd before = record(source, 1).channel.reshaped();
    const Eigen::VectorXcd after = record(source, 100).channel.reshaped();
    EXPECT_NEAR(before.dot(after).real() / before.squaredNorm(),
                std::cyl_bessel_j(0, 2 * M_PI * 0.2), 0.07);
}

TEST(simulator, delays_turn_a_tone_by_the_right_angle)
{
    auto scene = seeded(3, { modulation::TONE }, noiseless_db);
    scene.transmitters[0].carrier_offset = 0.11;
    scene.channel = { 1, 1, 1 };
    scene.antenna_delays = { 0, 0.3, 2001.75 };
    const recording heard = record(scene, 5000);
    for (int antenna = 0; antenna < 3; ++antenna) {
        const std::complex<double> turn = heard.antennas(antenna, 4999) / heard.truth(0, 4999);
        EXPECT_LT(
            std::abs(turn - std::polar(1.0, -2 * M_PI * 0.11 * scene.antenna_delays[antenna])),
            2e-3);
    }
}

TEST(simulator, an_echo_comes_at_its_delay)
{
    auto scene = seeded(3, { modulation::QPSK }, noiseless_db);
    scene.echoes = { { 3, 0 } };
    const recording heard = record(scene, 2000);
    EXPECT_GT(filtered_sinr_db(heard.antennas.row(0), heard.truth.row(0), 0, 3), 100);
    EXPECT_LT(filtered_sinr_db(heard.antennas.row(0), heard.truth.row(0), -2, 2), 60);
    EXPECT_GT(trained_sinr_db(heard.antennas, heard.truth.row(0), 2, 4), 100);
}

TEST(simulator, an_echo_begins_at_the_given_sample)
{
    auto scene = seeded(2, { modulation::QPSK }, 30);
    const streams without = record(scene, 2000).antennas;
    scene.echoes = { { 2.5, 0 } };
    const streams with = record(scene, 2000).antennas;
    scene.echoes[0].start = 777;
    const streams heard = record(scene, 2000).antennas;
    EXPECT_TRUE(heard.leftCols(777) == without.leftCols(777));
    EXPECT_TRUE(heard.rightCols(2000 - 777) == with.rightCols(2000 - 777));
    EXPECT_FALSE(with.isApprox(without));
}

TEST(simulator, iq_imbalance_leaves_the_textbook_image)
{
    auto scene = seeded(1, { modulation::TONE }, noiseless_db);
    scene.transmitters[0].carrier_offset = 0.1;
    scene.impairments.tuners = { { 0, 1, 0.05 } };
    const streams heard = record(scene, length).antennas;
    const double g = std::pow(10, 1.0 / 20), cross = 2 * g * std::cos(0.05);
    EXPECT_NEAR(density(heard.row(0), -0.1) / density(heard.row(0), 0.1),
                (1 + g * g - cross) / (1 + g * g + cross), 1e-5);
}

TEST(simulator, tuners_scale_and_turn_signal_and_noise_alike)
{
    auto scene = seeded(4, { modulation::QPSK }, 10);
    const streams perfect = record(scene, length).antennas;
    scene.impairments.tuners = {
        { -20 }, { 0, 0, 0, 1e-4 }, { 0, 0, 0, 0, 1e-5 }, { 0, 0, 0, 0, 1e-5 }
    };
    const streams gains = record(scene, length).antennas.cwiseQuotient(perfect);
    EXPECT_TRUE(gains.row(0).isConstant(0.1F, 1e-5F));
    EXPECT_NEAR(std::arg(gains(1, 2500)), M_PI / 2, 1e-4);
    // The two random walks are independent, so their variances add.
    const Eigen::ArrayXcf apart = gains.row(2).cwiseQuotient(gains.row(3));
    EXPECT_NEAR((apart.tail(length - 1) / apart.head(length - 1)).arg().square().mean(),
                2 * 2 * M_PI * 1e-5, 6e-6);
    scene.impairments.tuners.pop_back();
    EXPECT_THROW(sim::validate(scene), std::invalid_argument);
}

TEST(simulator, dc_steps_or_settles_from_its_start)
{
    for (const double settling : { 0.0, 300.0 }) {
        auto scene = seeded(1, {}, noiseless_db);
        scene.impairments.dc = 2;
        scene.impairments.dc_start = 600;
        scene.impairments.dc_settling = settling;
        const streams heard = record(scene, 5000).antennas;
        EXPECT_TRUE(heard.leftCols(600).isZero(1e-6F));
        EXPECT_NEAR(std::abs(heard(0, 900)), settling > 0 ? 2 - 2 / M_E : 2, 1e-5);
        EXPECT_NEAR(std::abs(heard(0, 4999)), 2, 1e-5);
    }
}

TEST(simulator, the_receiver_adds_dc_and_impulses_then_clips_and_rounds)
{
    auto scene = seeded(2, {}, 40);
    scene.impairments = { 0.25, 0.01, 40, 1, 4 };
    const streams heard = record(scene, length).antennas;
    EXPECT_NEAR(std::abs(heard.row(0).mean()), 0.25, 0.09);
    EXPECT_NEAR((heard.cwiseAbs().array() > 0.9).colwise().all().count(), 0.01 * length, 45);
    EXPECT_EQ(heard.real().maxCoeff(), 15.0F / 16);
    const Eigen::ArrayXXf steps = heard.imag() * 8;
    EXPECT_TRUE((steps - steps.floor() == 0.5).all());
}

TEST(simulator, refuses_a_bad_scene_by_naming_the_field)
{
    auto scene = seeded(2, { modulation::QPSK }, 30);
    scene.transmitters[0].samples_per_symbol = NAN;
    EXPECT_THAT([&] { sim::simulator{ scene }; }, testing::ThrowsMessage<std::invalid_argument>(
                                                      testing::HasSubstr("samples_per_symbol")));
    EXPECT_THROW(sim::modulation_from_name("17qam"), std::invalid_argument);
}

} // namespace
} // namespace gr::bca::test
