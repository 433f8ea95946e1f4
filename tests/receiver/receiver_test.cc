// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/reception.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr std::size_t length = 16384;

sim::transmitter
pulsed(modulation kind, double period, double rolloff = 0.35, double carrier = 0.01)
{
    return { kind, 0, period, rolloff, carrier };
}

sim::transmitter with(sim::transmitter source, double sim::transmitter::*field, double value)
{
    source.*field = value;
    return source;
}

sim::transmitter rectangular(modulation kind, double period)
{
    sim::transmitter source = pulsed(kind, period);
    source.rectangular = true;
    return source;
}

sim::scene alone(const sim::transmitter& source, double es_n0_db)
{
    sim::scene scene =
        sim::make_scene(1, {}, es_n0_db - 10 * std::log10(source.samples_per_symbol), seed());
    scene.transmitters = { source };
    scene.channel = { std::polar(1.0F, static_cast<float>(seed())) };
    return scene;
}

sim::scene on_array(const std::vector<sim::transmitter>& sources)
{
    sim::scene scene = sim::make_scene(4, {}, 25, seed());
    scene.transmitters = sources;
    scene.max_condition = 3;
    return scene;
}

//! Blindness leaves open which rail of offset QPSK is the early one. This puts that right.
port_blocks with_rails_in_order(port_blocks heard, const std::vector<sim::symbol>& sent)
{
    const double offset = (heard[0].input_offset - sent[0].time) * heard[0].symbol_rate;
    if (std::abs(std::remainder(offset, 1.0)) < 0.25)
        return heard;
    std::complex<float> last;
    for (symbol_block& block : heard) {
        block.input_offset -= 0.5 / block.symbol_rate;
        for (auto& symbol : block.symbols)
            symbol = { std::exchange(last, symbol).imag(), -symbol.real() };
    }
    heard[0].symbols.erase(heard[0].symbols.begin());
    heard[0].input_offset += 1 / heard[0].symbol_rate;
    return heard;
}

struct signal_case {
    std::string name;
    sim::transmitter source;
    double es_n0_db;
    double tolerable_loss_db = 0.5;
};

void PrintTo(const signal_case& one, std::ostream* out) { *out << one.name; }

class every_signal : public testing::TestWithParam<signal_case>
{
};

TEST_P(every_signal, is_named_and_comes_out_as_from_an_informed_modem)
{
    const auto& [name, source, es_n0_db, tolerable_loss_db] = GetParam();
    const double period = source.samples_per_symbol;
    const auto samples = std::max(length, static_cast<std::size_t>(1500 * period));
    const sim::scene scene = alone(source, es_n0_db);
    const std::vector<sim::symbol> sent = expected_symbols(scene, 0, samples);
    port_blocks heard = receive(scene, samples, 1)[0];
    ASSERT_FALSE(heard.empty());
    if (source.modulation == modulation::OQPSK)
        heard = with_rails_in_order(heard, sent);

    const comparison result = compare(heard, sent);
    EXPECT_NEAR(result.mer_db, es_n0_db, tolerable_loss_db);
    EXPECT_NEAR(std::abs(result.gain), 1, 0.03);
    EXPECT_LT(result.worst_timing, 0.1 * period + (source.rectangular ? 0.5 : 0));
    EXPECT_LT(result.first_time, 2 * period);
    EXPECT_GT(result.last_time, static_cast<double>(samples) - 2 * period);

    const symbol_block& last = heard.back();
    const double symmetry = source.modulation == modulation::PSK8 ? 8 : 4;
    EXPECT_NEAR(std::remainder(std::arg(result.gain), 2 * M_PI / symmetry), 0, 0.02);
    EXPECT_EQ(last.modulation, sim::modulation_names()[static_cast<int>(source.modulation)]);
    EXPECT_NEAR(last.symbol_rate * period, 1, 1e-4);
    EXPECT_NEAR(last.carrier,
                source.carrier_offset + source.carrier_drift * static_cast<double>(samples),
                1e-3 / period);
    EXPECT_NEAR(heard[heard.size() / 2].sinr_db, es_n0_db, 1 + tolerable_loss_db);
    EXPECT_TRUE(last.locked);
}

const signal_case signal_cases[] = {
    { "bpsk", pulsed(modulation::BPSK, 4.3), 10 },
    { "qpsk", pulsed(modulation::QPSK, 4.3), 13 },
    { "offset_qpsk", pulsed(modulation::OQPSK, 4.3), 15 },
    { "pi4_qpsk", pulsed(modulation::PI4QPSK, 4.3), 15 },
    { "8psk", pulsed(modulation::PSK8, 3.3), 18 },
    { "16qam", pulsed(modulation::QAM16, 3.3), 20 },
    { "32qam", pulsed(modulation::QAM32, 3.3), 24 },
    { "64qam", pulsed(modulation::QAM64, 2.3), 27 },
    { "128qam", pulsed(modulation::QAM128, 2.3), 30 },
    { "256qam", pulsed(modulation::QAM256, 2.3), 33 },
    { "16apsk", pulsed(modulation::APSK16, 3.3), 22 },
    { "32apsk", pulsed(modulation::APSK32, 3.3), 25 },
    { "one_sample_a_symbol", pulsed(modulation::QAM16, 1), 22 },
    { "fastest", pulsed(modulation::QPSK, 1.3, 0.2), 20 },
    { "slowest", pulsed(modulation::QPSK, 64), 25, 0.7 },
    { "sharpest_pulse", pulsed(modulation::QAM16, 2.5, 0.1), 24 },
    { "bluntest_pulse", pulsed(modulation::QAM16, 4, 1), 24 },
    { "rectangular_psk", rectangular(modulation::QPSK, 12), 35, 2 },
    { "rectangular_offset_qpsk", rectangular(modulation::OQPSK, 6), 22, 1 },
    { "rectangular_qam", rectangular(modulation::QAM16, 5), 25 },
    { "at_the_band_edge", pulsed(modulation::QPSK, 8, 0.35, -0.4), 16 },
    { "drifting", with(pulsed(modulation::QPSK, 4), &sim::transmitter::carrier_drift, 3e-8), 18 },
    { "phase_noise", with(pulsed(modulation::QPSK, 4), &sim::transmitter::linewidth, 1e-5), 15, 1 },
};

INSTANTIATE_TEST_SUITE_P(receiver,
                         every_signal,
                         testing::ValuesIn(signal_cases),
                         [](const auto& one) { return one.param.name; });

//! The best that any port has of one transmitter.
comparison best_port(const std::vector<port_blocks>& ports,
                     const sim::scene& scene,
                     int index,
                     double settled = 0)
{
    comparison best;
    for (const port_blocks& heard : ports) {
        const comparison result = compare(heard, expected_symbols(scene, index, length), settled);
        best = result.mer_db > best.mer_db ? result : best;
    }
    return best;
}

TEST(receiver, parts_transmitters_that_share_a_rate_and_a_carrier)
{
    const sim::scene scene =
        on_array({ pulsed(modulation::QAM16, 4), pulsed(modulation::QAM16, 4) });
    const auto ports = receive(scene, length, 2);
    for (int k = 0; k < 2; ++k)
        EXPECT_GT(best_port(ports, scene, k).mer_db, 24);
}

TEST(receiver, nulls_other_signals_and_gives_them_no_port)
{
    const sim::scene scene = on_array(
        { pulsed(modulation::FM, 8), pulsed(modulation::QPSK, 3), pulsed(modulation::NOISE, 1) });
    const auto ports = receive(scene, length, 2);
    EXPECT_GT(compare(ports[0], expected_symbols(scene, 1, length)).mer_db, 20);
    EXPECT_TRUE(ports[1].empty());
}

TEST(receiver, equalises_an_echo_on_one_antenna)
{
    sim::scene scene = alone(pulsed(modulation::QPSK, 3), 28);
    scene.echoes = { { 4, -18 } };
    EXPECT_GT(best_port(receive(scene, length, 1), scene, 0, 8192).mer_db, 26);
}

TEST(receiver, fills_in_for_impulses)
{
    sim::scene scene = on_array({ pulsed(modulation::QAM16, 3), pulsed(modulation::QPSK, 4) });
    scene.impairments.impulse_rate = 1e-3;
    const auto ports = receive(scene, length, 2);
    for (int k = 0; k < 2; ++k)
        EXPECT_GT(best_port(ports, scene, k).mer_db, 22);
}

TEST(receiver, loses_no_symbol_at_any_block_length)
{
    const sim::scene scene = alone(pulsed(modulation::QPSK, 2.7), 20);
    for (const int block_length : { 64, 1000, 1 << 16 }) {
        const comparison result =
            best_port(receive(scene, length, 1, {}, block_length), scene, 0, 1024);
        EXPECT_NEAR(result.mer_db, 20, 0.5) << block_length;
        EXPECT_GT(result.last_time, length - 6) << block_length;
    }
}

TEST(receiver, keeps_a_port_through_a_pause_and_gives_nothing_in_it)
{
    sim::scene scene = on_array({ pulsed(modulation::QPSK, 3), pulsed(modulation::QAM16, 2.5) });
    scene.transmitters[0].on_air = { { 0, 5000 }, { 11000, length } };
    const auto ports = receive(scene, length, 3);
    EXPECT_GT(best_port(ports, scene, 1).mer_db, 24);
    EXPECT_TRUE(ports[2].empty());
    ASSERT_FALSE(ports[0].empty());

    std::size_t count = 0;
    for (const symbol_block& block : ports[ports[0][0].modulation == "qpsk" ? 0 : 1]) {
        EXPECT_EQ(block.new_source, count == 0);
        count += block.symbols.size();
    }
    EXPECT_NEAR(count, expected_symbols(scene, 0, length).size(), 20);
}

std::vector<std::complex<float>> values(const std::vector<sim::symbol>& sent, int first, int count)
{
    std::vector<std::complex<float>> chosen;
    for (int k = first; k < first + count; ++k)
        chosen.push_back(sent[k].value);
    return chosen;
}

TEST(preambles, give_each_transmitter_its_port_and_its_turn_from_the_first_symbol)
{
    const sim::scene scene = on_array({ pulsed(modulation::OQPSK, 4), pulsed(modulation::PSK8, 3),
                                        pulsed(modulation::QAM16, 2.5) });
    constexpr int first = 2000;
    const auto preamble = [&](int k) {
        return values(expected_symbols(scene, k, length), first, 24);
    };
    const auto ports = receive(scene, length, 3, { preamble(1), {}, preamble(0) });

    EXPECT_GT(compare(ports[1], expected_symbols(scene, 2, length), 4096).mer_db, 20);
    for (const auto& [port, index] : { std::pair(0, 1), std::pair(2, 0) }) {
        const std::vector<sim::symbol> sent = expected_symbols(scene, index, length);
        const comparison result = compare(ports[port], sent, 4096);
        EXPECT_LT(std::abs(result.gain - 1.0), 0.05) << port;
        EXPECT_LT(result.first_time, 8) << port;
        std::vector<double> marks;
        for (const symbol_block& block : ports[port])
            for (const std::size_t at : block.preambles)
                marks.push_back(block.input_offset + static_cast<double>(at) / block.symbol_rate);
        ASSERT_EQ(marks.size(), 1U) << port;
        EXPECT_NEAR(marks[0], sent[first].time, 0.5);
    }
}

TEST(preambles, keep_their_port_from_a_stranger)
{
    sim::scene scene = alone(pulsed(modulation::QPSK, 2), 20);
    const auto preamble = values(expected_symbols(scene, 0, length), 0, 20);
    scene.seed += 1000;
    const auto ports = receive(scene, length, 2, { preamble });
    EXPECT_TRUE(ports[0].empty());
    EXPECT_LT(compare(ports[1], expected_symbols(scene, 0, length)).first_time, 4);
    EXPECT_FALSE(ports[1].empty());
}

} // namespace
} // namespace gr::bca::test
