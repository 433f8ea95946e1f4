// SPDX-License-Identifier: GPL-3.0-or-later
// Echoes and late antennas, which need no setting.

#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;
using core = separator<std::complex<float>>;

constexpr Eigen::Index count = 10;
const stretch settled = blocks(6, count);

sim::scene echoing(int antennas, modulation kind = modulation::QAM16)
{
    sim::scene description = sim::make_scene(antennas, { modulation::QPSK, kind }, 22, seed());
    description.echoes = { { 1, -8 }, { 2, -14 } };
    return description;
}

//! How an output may differ from its source.
struct paths {
    int spread = 2; //!< the longest delay
    int bend = 0;   //!< lags to each side of a mild filter, which only pulses may pass
};

// Enough for a fractional delay and a droop at the band's edges.
constexpr int pulse_bend = 8;

//! Expects a source within 2 dB of a filter that was trained on it, with true tags.
match expect_equalised(
    const recording& scene, const separation& result, int source, paths air, stretch time = settled)
{
    SCOPED_TRACE(testing::Message() << "source " << source << " from sample " << time.begin);
    const auto truth = time.of(scene.truth).row(source);
    match found = best_match(time.of(result.outputs), truth, result.delay + air.spread);
    const int first_lag = found.delay - air.bend;
    const int last_lag = found.delay + air.bend;
    found.sinr_db =
        filtered_sinr_db(time.of(result.outputs).row(found.port), truth, first_lag, last_lag);
    // The filter must be mild: little of it lies beyond the neighbours of its peak.
    EXPECT_GT(filtered_sinr_db(time.of(result.outputs).row(found.port), truth, found.delay - 1,
                               found.delay + 1),
              14);
    const int reach = std::max(air.spread, 3);
    const stretch part{ time.begin, time.begin + 2 * block };
    EXPECT_GT(found.sinr_db,
              trained_sinr_db(part.of(scene.antennas), part.of(scene.truth).row(source),
                              2 * reach + 1, reach) -
                  2);
    // The ripple that a mild filter gives an envelope counts, until it is as large as all else.
    const limits allowed{ 0, air.bend > 0 ? 3.3 : 2, air.spread > pulse_bend ? 4.5 : 3 };
    expect_true_tags(scene, result, source, found.port, time, allowed, first_lag, last_lag);
    return found;
}

//! With a port for every antenna, so that an echo could take one.
void expect_both_equalised(const sim::scene& description, paths air, int taps = 0)
{
    const recording scene = record(description, count * block);
    separator_settings settings{ description.num_antennas, description.num_antennas };
    settings.taps = taps;
    const separation result = separate(scene.antennas, settings);
    EXPECT_EQ(result.delay, taps / 2);
    EXPECT_NE(expect_equalised(scene, result, 0, air).port,
              expect_equalised(scene, result, 1, air).port);
    EXPECT_EQ((settled.of(result.outputs).rowwise().squaredNorm().array() > 0).count(), 2);
    EXPECT_EQ(result.reports.back().obstacle, obstacle::NONE);
}

sim::scene pulses_through_echoes(modulation kind)
{
    sim::scene description = over_the_air(echoing(3, kind));
    description.transmitters[1].samples_per_symbol = 4.1;
    description.echoes = { { 1.4, -6 }, { 3, -10 } };
    return description;
}

TEST(echoes, are_equalised_between_impulses)
{
    sim::scene description = pulses_through_echoes(modulation::QAM16);
    const recording clear = record(description, count * block);
    description.impairments.impulse_rate = 2e-3;
    const recording hit = record(description, count * block);
    const auto worst_tag = [](const recording& scene) {
        const placed_report last =
            separate(scene.antennas, settings_for(scene)).during(settled, block / 2).back();
        return std::min(last.ports[0].sinr_db, last.ports[1].sinr_db);
    };
    EXPECT_GT(worst_tag(hit), worst_tag(clear) - 3);
}

TEST(echoes, of_bpsk_in_quadrature_make_neither_offset_qpsk_nor_a_second_transmitter)
{
    constexpr int trials = 10;
    int clean = 0;
    for (int trial = 0; trial < trials; ++trial) {
        sim::scene description =
            sim::make_scene(3, { modulation::BPSK }, 28, trials * seed() + trial);
        description.transmitters[0] = { modulation::BPSK, 0, 5.1, 0.35, 0.004 };
        description.echoes = { { 2.2, -9 } };
        const recording scene = record(description, 6 * block);
        const separation result = separate(scene.antennas, { 3, 3 });
        const stretch late = blocks(4, 6);
        // One rail of offset QPSK would read 0 dB, and a delay of half a sample 15.
        clean +=
            result.reports.back().num_sources == 1 &&
                    best_match(late.of(result.outputs), late.of(scene.truth).row(0), 3).sinr_db > 10
                ? 1
                : 0;
    }
    EXPECT_GE(clean, trials - 1);
}

class echoes_of : public testing::TestWithParam<modulation>
{
};

TEST_P(echoes_of, pulses)
{
    expect_both_equalised(pulses_through_echoes(GetParam()), { 4, pulse_bend });
}

INSTANTIATE_TEST_SUITE_P(all,
                         echoes_of,
                         testing::Values(modulation::QAM16,
                                         modulation::QAM64,
                                         modulation::OQPSK,
                                         modulation::PI4QPSK,
                                         modulation::APSK16,
                                         modulation::GMSK),
                         name_of_modulation);

TEST(echoes, of_psk_from_a_saturated_amplifier)
{
    sim::scene description = pulses_through_echoes(modulation::PSK8);
    description.transmitters[1].backoff_db = -3;
    expect_both_equalised(description, { 4, pulse_bend });
}

TEST(echoes, of_ofdm_take_no_port_of_their_own)
{
    sim::scene description = sim::make_scene(4, { modulation::OFDM }, 22, seed());
    description.echoes = { { 2, -5 } };
    const recording scene = record(description, count * block);
    const placed_report last = separate(scene.antennas, { 4, 4 }).reports.back();
    EXPECT_EQ(last.num_sources, 1);
    EXPECT_EQ(last.locked_ports(), 1);
}

TEST(echoes, of_symbols) { expect_both_equalised(echoing(4), {}); }

TEST(echoes, with_a_fixed_number_of_taps) { expect_both_equalised(echoing(4), {}, 7); }

TEST(echoes, sixteen_samples_of_spread)
{
    sim::scene description = over_the_air(echoing(3));
    description.echoes = { { 5.5, -8 }, { 16, -10 } };
    expect_both_equalised(description, { 16, pulse_bend });
}

TEST(echoes, unequal_cables)
{
    sim::scene description = over_the_air(echoing(4));
    description.echoes.clear();
    description.antenna_delays = { 0, 0.3, 2, 1.2 };
    expect_both_equalised(description, { 3, pulse_bend });
}

TEST(echoes, that_begin_in_mid_stream_leave_each_transmitter_its_port)
{
    sim::scene description = echoing(4);
    for (sim::echo& path : description.echoes) {
        path.start = 5 * block + 600;
    }
    const recording scene = record(description, 14 * block);
    const separation result = separate(scene.antennas, { 4, 4 });
    for (int source = 0; source < 2; ++source) {
        const int port = expect_received(scene, result, source, blocks(2, 5));
        EXPECT_EQ(expect_equalised(scene, result, source, {}, blocks(10, 14)).port, port);
        EXPECT_EQ(result.new_sources(port, blocks(1, 14)), 0);
    }
}

TEST(echoes, a_newcomer_makes_nobody_jump)
{
    sim::scene description = echoing(5);
    description.transmitters.push_back({ modulation::QPSK });
    description.transmitters[2].on_air = { { 7 * block + 900 } };
    const recording scene = record(description, 14 * block);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 2; ++source) {
        const match before = expect_equalised(scene, result, source, {}, blocks(4, 7));
        const match after = expect_equalised(scene, result, source, {}, blocks(11, 14));
        EXPECT_EQ(std::pair(before.port, before.delay), std::pair(after.port, after.delay));
        const auto gain_in = [&](stretch time) {
            const auto sent =
                scene.truth.row(source).segment(time.begin - before.delay, time.size());
            return sent.dot(time.of(result.outputs).row(before.port)) / sent.squaredNorm();
        };
        for (const stretch time : { blocks(7, 8), blocks(11, 14) }) {
            EXPECT_LT(std::abs(gain_in(time) / gain_in(blocks(4, 7)) - 1.0F), 0.1) << time.begin;
        }
        EXPECT_EQ(result.new_sources(before.port, blocks(4, 14)), 0);
    }
    expect_equalised(scene, result, 2, {}, blocks(11, 14));
}

TEST(echoes, the_filter_has_one_tap_where_there_are_none)
{
    for (const sim::scene& description : { mixed_scene(5, 22), over_the_air(mixed_scene(5, 22)) }) {
        core tracker({ 5, 4 });
        separation().extend(tracker, record(description, count * block).antennas, count * block);
        EXPECT_EQ(tracker.filters().size(), 5U * 4);
    }
}

TEST(echoes, the_outputs_are_the_filters_on_the_inputs_and_look_ahead_by_32_at_most)
{
    const recording scene = record(echoing(4), count * block);
    separator_settings settings = settings_for(scene);
    settings.remove_dc = false;
    core tracker(settings);
    separation result;
    result.extend(tracker, scene.antennas, settled.begin);
    const auto length = static_cast<Eigen::Index>(
        tracker
            .process(row_pointers(scene.antennas, settled.begin).data(),
                     row_pointers(result.outputs, settled.begin).data(), block)
            .length);
    EXPECT_GE(length, block - 32);
    EXPECT_EQ(tracker.matrix().size(), 2U * 4);

    const auto weights = tracker.filters();
    const auto taps = static_cast<Eigen::Index>(weights.size()) / 2 / 4;
    ASSERT_TRUE(taps > 1 && taps % 2 == 1) << taps;
    streams expected = streams::Zero(2, length);
    for (Eigen::Index tap = 0; tap < taps; ++tap) {
        expected +=
            streams::Map(weights.data(), 2, 4 * taps)
                .middleCols(4 * tap, 4)
                .lazyProduct(scene.antennas.middleCols(settled.begin + taps / 2 - tap, length));
    }
    EXPECT_TRUE(expected.isApprox(result.outputs.middleCols(settled.begin, length), 1e-4F));
}

TEST(echoes, beyond_a_fixed_tap_are_named_as_the_obstacle_and_take_no_port)
{
    sim::scene description = sim::make_scene(4, { modulation::QPSK }, 25, seed());
    description.antenna_delays = { 0, 0, 2, 0 };
    separator_settings settings{ 4, 4 };
    settings.taps = 1;
    const placed_report last =
        separate(record(description, count * block).antennas, settings).reports.back();
    EXPECT_EQ(last.obstacle, obstacle::ECHOES);
    EXPECT_EQ(last.locked_ports(), 1);
    EXPECT_EQ(last.num_sources, 1);
}

} // namespace
} // namespace gr::bca::test
