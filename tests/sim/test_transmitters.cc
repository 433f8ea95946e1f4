// SPDX-License-Identifier: GPL-3.0-or-later
#include "measures.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using complex = std::complex<double>;

sim::scene lone(modulation kind, double samples_per_symbol = 1)
{
    auto scene = seeded(1, { kind }, 30);
    scene.transmitters[0].samples_per_symbol = samples_per_symbol;
    return scene;
}

Eigen::RowVectorXcf sent_by(const sim::scene& scene, int count = length)
{
    return record(scene, count).truth.row(0);
}

//! The matched filter's output at any time, for a roll-off of 1, whose pulse has a short formula.
complex matched(const stream_view& sent, double time, double period)
{
    complex sum = 0;
    for (int n = int(time - 20 * period); n < time + 20 * period; ++n) {
        const double t = (n - time) / period;
        sum += complex(sent(n)) * (4 / M_PI * std::cos(2 * M_PI * t) / (1 - 16 * t * t));
    }
    return sum / period;
}

TEST(transmitter, a_matched_filter_finds_the_listed_symbols_at_their_times)
{
    constexpr double period = 4.37;
    for (const auto kind : { modulation::QAM64, modulation::PI4QPSK, modulation::OQPSK }) {
        auto scene = lone(kind, period);
        scene.transmitters[0].rolloff = 1;
        scene.antenna_delays = { 0.5 }; // makes the simulator look ahead
        const auto sent = sent_by(scene, 2000);
        const auto symbols = sim::sent_symbols(scene, 0, 2000);
        ASSERT_NEAR(symbols.size(), 2000 / period, 1);
        const double q_delay = kind == modulation::OQPSK ? period / 2 : 0;
        for (std::size_t k = 25; k < symbols.size() - 25; ++k) {
            const auto [time, value] = symbols[k];
            ASSERT_NEAR(matched(sent, time, period).real(), value.real(), 0.01);
            ASSERT_NEAR(matched(sent, time + q_delay, period).imag(), value.imag(), 0.01);
        }
    }
}

TEST(transmitter, lists_only_the_symbols_that_it_puts_on_the_air)
{
    auto scene = lone(modulation::QAM16);
    scene.transmitters[0].on_air = { { 10, 50 }, { 90, 200 } };
    Eigen::RowVectorXcf listed = Eigen::RowVectorXcf::Zero(100);
    for (const auto& [time, value] : sim::sent_symbols(scene, 0, 100))
        listed(int(time)) = value;
    EXPECT_TRUE(listed == sent_by(scene, 100));
    EXPECT_THROW(sim::sent_symbols(scene, 1, 100), std::invalid_argument);
    EXPECT_THROW(sim::sent_symbols(lone(modulation::FM), 0, 100), std::invalid_argument);
}

TEST(transmitter, pi4qpsk_turns_by_odd_multiples_of_45_degrees)
{
    const Eigen::ArrayXcf sent = sent_by(lone(modulation::PI4QPSK));
    const Eigen::ArrayXcf turns = sent.tail(length - 1) / sent.head(length - 1);
    EXPECT_LT((turns.square().square() + 1).abs().maxCoeff(), 1e-5);
    EXPECT_LT(std::abs(turns.mean()), 0.03);
}

TEST(transmitter, rectangular_pulses_hold_each_symbol)
{
    for (const auto kind : { modulation::QAM16, modulation::OOK }) {
        auto scene = lone(kind, 9.3);
        scene.transmitters[0].rectangular = kind != modulation::OOK;
        const auto sent = sent_by(scene, 1010);
        const auto symbols = sim::sent_symbols(scene, 0, 1000);
        ASSERT_NEAR(symbols.size(), 1000 / 9.3, 1);
        for (const auto& [time, value] : symbols)
            for (int n = std::max(0, int(std::ceil(time - 4.65))); n < time + 4.65; ++n)
                ASSERT_EQ(sent(n), value) << n;
    }
}

TEST(transmitter, the_amplifier_follows_rapps_curve_at_unit_power)
{
    for (const double backoff_db : { -20.0, 0.0, 6.0 }) {
        auto scene = lone(modulation::QAM16, 8);
        const Eigen::ArrayXcf linear = sent_by(scene, 10 * length);
        scene.transmitters[0].backoff_db = backoff_db;
        const auto amplified = sent_by(scene, 10 * length);
        const Eigen::ArrayXf load = linear.abs2() * std::pow(10, -backoff_db / 10);
        const Eigen::RowVectorXcf expected = linear / (1 + load.square()).sqrt().sqrt();
        EXPECT_GT(true_sinr_db(amplified, expected), 100);
        EXPECT_NEAR(power(amplified), 1, 0.03);
    }
}

TEST(transmitter, a_drifting_carrier_is_a_chirp)
{
    auto scene = lone(modulation::TONE);
    scene.transmitters[0].carrier_offset = -0.1;
    scene.transmitters[0].carrier_drift = 1e-6;
    const auto sent = sent_by(scene);
    for (int n = 0; n < length; ++n)
        ASSERT_LT(std::abs(complex(sent(n)) - std::polar(1.0, 2 * M_PI * n * (0.5e-6 * n - 0.1))),
                  1e-5);
}

TEST(transmitter, phase_noise_makes_a_lorentzian_line)
{
    auto scene = lone(modulation::TONE);
    scene.transmitters[0].linewidth = 0.01;
    const auto sent = sent_by(scene, 10 * length);
    for (const int lag : { 1, 10, 40 }) {
        const auto count = sent.size() - lag;
        EXPECT_NEAR(correlation(sent.head(count), sent.tail(count)), std::exp(-M_PI * 0.01 * lag),
                    0.001 * lag);
    }
}

TEST(transmitter, ssb_lies_above_its_carrier_and_pauses)
{
    const auto sent = sent_by(lone(modulation::SSB, 5), 100 * length);
    EXPECT_NEAR(density(sent, 0.135), 5, 2);
    EXPECT_LT(density(sent, -0.03), 1e-3);
    EXPECT_LT(density(sent, 0.3), 1e-3);
    EXPECT_NEAR((sent.array().abs2() == 0).cast<double>().mean(), 0.3, 0.08);
    // A Gaussian's would be 2.
    EXPECT_GT(sent.cwiseAbs2().squaredNorm() / double(sent.size()) / std::pow(power(sent), 2), 4);
}

TEST(transmitter, am_has_a_carrier_and_mirrored_sidebands)
{
    const auto sent = sent_by(lone(modulation::AM, 3), 100 * length);
    const double carrier = sent.real().cast<double>().mean();
    EXPECT_TRUE(sent.imag().isZero(0));
    EXPECT_NEAR(std::sqrt(sent.real().cast<double>().cwiseAbs2().mean() / (carrier * carrier) - 1),
                0.2, 0.015);
    EXPECT_LT(density(sent, 0.25), 1e-4);
}

TEST(transmitter, ofdm_has_a_prefix_and_qpsk_on_the_used_subcarriers)
{
    for (const double oversampling : { 1.0, 2.0 }) {
        auto scene = lone(modulation::OFDM, oversampling);
        scene.transmitters[0].ofdm = { 32, 20, 8 };
        const auto sent = sent_by(scene, 1000);
        const int size = int(32 * oversampling), prefix = size / 4, period = size + prefix;
        int start = 0;
        while (start < period &&
               !sent.segment(start, prefix).isApprox(sent.segment(start + size, prefix), 1e-4F))
            ++start;
        ASSERT_LT(start, period);
        for (; start + period <= 1000; start += period)
            for (int bin = -size / 2; bin < size / 2; ++bin) {
                complex value = 0;
                for (int n = 0; n < size; ++n)
                    value += complex(sent(start + prefix + n)) *
                             std::polar(std::sqrt(20.0) / size, -2 * M_PI * bin * n / size);
                const double expected = bin != 0 && std::abs(bin) <= 10 ? -1 : 0;
                ASSERT_LT(std::abs(std::pow(value, 4) - expected), 1e-4) << bin;
            }
    }
}

TEST(transmitter, refuses_more_subcarriers_than_its_transform_has)
{
    auto scene = lone(modulation::OFDM);
    scene.transmitters[0].ofdm = { 32, 32, 8 };
    EXPECT_THROW(sim::validate(scene), std::invalid_argument);
}

} // namespace
} // namespace gr::bca::test
