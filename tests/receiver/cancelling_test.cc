// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/reception.h"
#include "support/seed.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr std::size_t length = 20480;
// Any transmitter that can be found is by then.
constexpr double settled = 8192;

sim::transmitter sender(modulation kind, double period, double power_db, double carrier)
{
    return { kind, power_db, period, 0.3, carrier };
}

//! A line of antennas that all hear each transmitter at its power, from bearings `apart` radians of
//! phase from each other.
sim::scene
on_line(int antennas, const std::vector<sim::transmitter>& sources, double snr_db, double apart = 2)
{
    sim::scene scene = sim::make_scene(antennas, {}, snr_db, seed());
    scene.transmitters = sources;
    std::mt19937_64 random(seed());
    std::uniform_real_distribution<double> angle(0, 2 * M_PI);
    const double first = angle(random);
    std::vector<double> phases(sources.size());
    std::generate(phases.begin(), phases.end(), [&] { return angle(random); });
    for (int antenna = 0; antenna < antennas; ++antenna)
        for (std::size_t k = 0; k < sources.size(); ++k)
            scene.channel.emplace_back(
                std::polar(1.0, phases[k] + antenna * (first + apart * static_cast<double>(k))));
    return scene;
}

//! What an informed modem gets with the others switched off.
double alone_db(const sim::scene& scene, int index)
{
    const sim::transmitter& source = scene.transmitters[index];
    return scene.snr_db + source.power_db +
           10 * std::log10(source.samples_per_symbol * scene.num_antennas);
}

//! A port's blocks, cut wherever it pauses or starts to carry another transmitter.
std::vector<port_blocks> transmissions(const port_blocks& heard)
{
    std::vector<port_blocks> parts;
    for (const symbol_block& block : heard) {
        if (!block.follows_on)
            parts.emplace_back();
        parts.back().push_back(block);
    }
    return parts;
}

struct received : comparison {
    symbol_block last;
};

//! The transmission on any port that has most of one transmitter's symbols from `from` to `to`.
received find(const std::vector<port_blocks>& ports,
              const sim::scene& scene,
              int index,
              double from = settled,
              std::size_t to = length)
{
    received best;
    for (const port_blocks& port : ports) {
        for (port_blocks part : transmissions(port)) {
            // A mixture's symbols may have been counted at another rate.
            while (part.size() > 1 && part[1].input_offset < from)
                part.erase(part.begin());
            const comparison result = compare(part, expected_symbols(scene, index, to), from);
            if (result.mer_db > best.mer_db && result.last_time > from + 1000)
                best = { result, part.back() };
        }
    }
    return best;
}

void expect_as_if_alone(const std::vector<port_blocks>& ports,
                        const sim::scene& scene,
                        int index,
                        double tolerable_loss_db = 1)
{
    SCOPED_TRACE("transmitter " + std::to_string(index));
    // The last pulses are cut off, and so cannot be cancelled.
    constexpr std::size_t whole = length - 128;
    const received result = find(ports, scene, index, settled, whole);
    EXPECT_GT(result.mer_db, alone_db(scene, index) - tolerable_loss_db);
    EXPECT_LT(result.mer_db, alone_db(scene, index) + 1) << "the noise must be left as it is";
    EXPECT_LT(result.first_time, settled + 16);
    EXPECT_GT(result.last_time, whole - 16);
    EXPECT_NEAR(std::abs(result.gain), 1, 0.03);
    EXPECT_TRUE(result.last.locked);
    EXPECT_EQ(result.last.modulation,
              sim::modulation_names()[static_cast<int>(scene.transmitters[index].modulation)]);
}

const std::vector<sim::transmitter> three = { sender(modulation::QPSK, 3.3, 8, 0.004),
                                              sender(modulation::PSK8, 2.4, 4, -0.002),
                                              sender(modulation::QAM16, 4.2, 0, 0.001) };

TEST(cancelling, gets_three_transmitters_from_two_antennas)
{
    sim::scene scene = on_line(2, three, 20);
    scene.transmitters[0].power_db = 12;
    const auto ports = receive(scene, length, 3);
    for (int k = 0; k < 3; ++k)
        expect_as_if_alone(ports, scene, k, 1.5);
}

TEST(cancelling, gets_two_transmitters_from_one_antenna_at_any_block_length)
{
    const sim::scene scene = on_line(
        1, { sender(modulation::QPSK, 3.7, 6, 0.004), sender(modulation::QPSK, 2.9, 0, -0.001) },
        17);
    for (const int block_length : { 256, 1 << 16 }) {
        const auto ports = receive(scene, length, 2, {}, block_length);
        for (int k = 0; k < 2; ++k)
            expect_as_if_alone(ports, scene, k);
    }
}

TEST(cancelling, wins_back_what_a_null_costs_on_close_bearings)
{
    // Nulling either one would cost the other 14 dB.
    const sim::scene scene = on_line(2, { three[0], three[2] }, 20, 0.4);
    const auto ports = receive(scene, length, 2);
    for (int k = 0; k < 2; ++k)
        expect_as_if_alone(ports, scene, k);
}

TEST(cancelling, works_through_echoes)
{
    sim::scene scene = on_line(2,
                               { sender(modulation::QPSK, 3.3, 16, 0.004),
                                 sender(modulation::QPSK, 2.4, 8, -0.002),
                                 sender(modulation::QPSK, 4.2, 0, 0.001) },
                               18);
    scene.echoes = { { 2.6, -14 } };
    const auto ports = receive(scene, length, 3);
    // The echo's own power adds or takes a little.
    for (int k = 0; k < 3; ++k)
        EXPECT_GT(find(ports, scene, k).mer_db, alone_db(scene, k) - 4) << k;
}

class under_an_envelope : public testing::TestWithParam<modulation>
{
};

TEST_P(under_an_envelope, qpsk_comes_out_and_the_envelope_takes_no_port)
{
    const sim::scene scene =
        on_line(1,
                { sender(GetParam(), GetParam() == modulation::FM ? 80 : 6, 18, 0.02),
                  sender(modulation::QPSK, 3.4, 0, -0.003) },
                20);
    const auto ports = receive(scene, length, 2);
    // FM is not rebuilt from decisions, and two wrong symbols in these 3600 cost 1 dB.
    expect_as_if_alone(ports, scene, 1, GetParam() == modulation::FM ? 7 : 2);
    EXPECT_TRUE(ports[0].empty() || ports[1].empty());
}

INSTANTIATE_TEST_SUITE_P(cancelling,
                         under_an_envelope,
                         testing::Values(modulation::TONE, modulation::FM, modulation::GMSK),
                         [](const auto& one) {
                             return sim::modulation_names()[static_cast<int>(one.param)];
                         });

TEST(cancelling, loses_no_symbol_while_a_stronger_transmitter_comes_and_goes)
{
    constexpr std::size_t longer = 2 * length;
    sim::scene scene = on_line(1, { three[0], sender(modulation::QPSK, 2.6, 0, -0.002) }, 18);
    scene.transmitters[0].on_air = { { 13000, 29000 } };
    const auto ports = receive(scene, longer, 2);
    const received stays = find(ports, scene, 1, 0, longer);
    EXPECT_GT(stays.mer_db, alone_db(scene, 1) - 3);
    EXPECT_LT(stays.first_time, 16);
    EXPECT_GT(stays.last_time, longer - 16);

    const received visits = find(ports, scene, 0, 13000, longer);
    EXPECT_GT(visits.mer_db, alone_db(scene, 0) - 3);
    EXPECT_LT(visits.first_time, 13100);
    EXPECT_GT(visits.last_time, 28900);
    EXPECT_LT(visits.last.input_offset, 29100);
}

TEST(cancelling, gives_a_weaker_transmitter_its_port_again_after_a_pause)
{
    constexpr std::size_t longer = 2 * length;
    sim::scene scene = on_line(1, { three[0], sender(modulation::QPSK, 2.6, 0, -0.002) }, 18);
    scene.transmitters[1].on_air = { { 0, 12000 }, { 24000, longer } };
    const auto ports = receive(scene, longer, 3);
    EXPECT_GT(find(ports, scene, 0, 0, longer).mer_db, alone_db(scene, 0) - 3);
    const received before = find(ports, scene, 1, 4096, 12000);
    const received after = find(ports, scene, 1, 28000, longer);
    EXPECT_GT(before.mer_db, alone_db(scene, 1) - 1);
    EXPECT_GT(after.mer_db, alone_db(scene, 1) - 1);
    EXPECT_EQ(before.last.port, after.last.port);
    EXPECT_TRUE(ports[2].empty());
}

TEST(cancelling, parts_two_constellations_on_one_clock_and_carrier)
{
    sim::scene scene =
        on_line(1, { sender(modulation::QPSK, 1, 7, 0), sender(modulation::QPSK, 1, 0, 0) }, 22);
    scene.channel = { 1, std::polar(1.0F, 0.55F) };
    const auto ports = receive(scene, length, 2);
    for (int k = 0; k < 2; ++k)
        expect_as_if_alone(ports, scene, k);
}

TEST(cancelling, leaves_a_dense_constellation_whole)
{
    for (const auto& [kind, snr_db] :
         { std::pair(modulation::QAM16, 9.0), std::pair(modulation::QAM16, 12.0),
           std::pair(modulation::QAM64, 17.0) }) {
        const sim::scene scene = on_line(1, { sender(kind, 3, 0, 0.01) }, snr_db);
        const auto ports = receive(scene, length, 3);
        EXPECT_NEAR(find(ports, scene, 0).mer_db, alone_db(scene, 0), 0.5) << snr_db;
        EXPECT_TRUE(ports[1].empty()) << snr_db;
    }
}

TEST(cancelling, counts_errors_that_support_each_other_in_the_tag)
{
    // A few symbols in a hundred are wrong here, and lie as near to their points as the right ones.
    const sim::scene scene = on_line(
        1, { sender(modulation::QPSK, 3.3, 5, 0.002), sender(modulation::QPSK, 2.7, 0, -0.001) },
        5);
    const auto ports = receive(scene, length, 2);
    const received weaker = find(ports, scene, 1);
    ASSERT_GT(weaker.mer_db, 3);
    EXPECT_LT(weaker.mer_db, alone_db(scene, 1) - 2);
    const port_blocks& heard = ports[weaker.last.port];
    double sum = 0;
    for (const symbol_block& block : heard)
        sum += block.sinr_db;
    EXPECT_NEAR(sum / static_cast<double>(heard.size()), weaker.mer_db, 2.5);
}

TEST(cancelling, does_no_harm_in_a_moving_channel)
{
    sim::scene scene = sim::make_scene(4, {}, 22, seed());
    scene.transmitters = { sender(modulation::QPSK, 3.3, 0, 0.004),
                           sender(modulation::QPSK, 2.6, 0, -0.002) };
    scene.doppler = 1e-4;
    const auto ports = receive(scene, length, 3);
    for (int k = 0; k < 2; ++k) {
        const received result = find(ports, scene, k);
        EXPECT_GT(result.mer_db, 20) << k;
        EXPECT_LT(result.first_time, settled) << k;
        EXPECT_GT(result.last_time, length - 16) << k;
    }
}

TEST(cancelling, locks_nothing_that_it_cannot_resolve_and_tells_of_the_overload)
{
    const sim::scene scene = on_line(
        1, { sender(modulation::QAM16, 3.3, 0, 0.004), sender(modulation::QAM16, 2.4, 0, -0.002) },
        15);
    block_report report;
    for (const port_blocks& port : receive(scene, length, 3, {}, default_block_length, &report))
        for (const symbol_block& block : port)
            EXPECT_FALSE(block.locked);
    EXPECT_EQ(report.obstacle, obstacle::TOO_MANY_TRANSMITTERS);
}

TEST(cancelling, counts_the_transmitters_that_it_has_resolved)
{
    block_report report;
    receive(on_line(1, { three[0], sender(modulation::QPSK, 2.6, 0, 0) }, 18), 8192, 2, {},
            default_block_length, &report);
    EXPECT_EQ(report.num_sources, 2);
    EXPECT_EQ(report.obstacle, obstacle::NONE);
}

} // namespace
} // namespace gr::bca::test
