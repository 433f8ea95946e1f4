// SPDX-License-Identifier: GPL-3.0-or-later
// Echoes and late antennas, with and without enough taps.

#include "tracking/trial.h"

#include <set>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index count = 16;
constexpr blocks settled{ 4, count };

sim::scene echoing(int antennas)
{
    sim::scene description =
        sim::make_scene(antennas, { modulation::QPSK, modulation::QAM16 }, 22, seed());
    description.echoes = { { 1, -8 }, { 2, -14 } };
    return description;
}

separation separate_with_taps(const recording& scene, int taps, int ports = 2)
{
    separator_settings settings = settings_for(scene);
    settings.taps = taps;
    settings.num_outputs = ports;
    return separate(scene.antennas, settings);
}

//! Expects a source equalised, near the fixed delay, within a dB of a trained filter.
match expect_equalised(const recording& scene,
                       const separation& result,
                       int source,
                       int taps,
                       blocks stretch = settled)
{
    SCOPED_TRACE(source);
    const auto truth = stretch.of(scene.truth).row(source);
    const match found = best_match(stretch.of(result.outputs), truth, 2 * taps);
    EXPECT_NEAR(found.delay, result.delay, 1);
    EXPECT_GT(found.sinr_db,
              trained_sinr_db(stretch.of(scene.antennas), truth, taps, found.delay) - 1);
    const port_report& tags = result.reports[stretch.last - 1].ports[found.port];
    EXPECT_NEAR(tags.sinr_db, found.sinr_db, 1);
    EXPECT_TRUE(tags.locked);
    return found;
}

TEST(taps, echoes_are_equalised_and_each_transmitter_comes_out_once)
{
    const recording scene = record(echoing(4), count * block);
    const separation result = separate_with_taps(scene, 7, 4);
    EXPECT_EQ(result.delay, 3);
    EXPECT_NE(expect_equalised(scene, result, 0, 7).port,
              expect_equalised(scene, result, 1, 7).port);
    EXPECT_EQ((result.outputs.rowwise().squaredNorm().array() > 0).count(), 2);
    EXPECT_EQ(result.reports.back().obstacle, obstacle::NONE);
}

TEST(taps, fractional_delays)
{
    sim::scene description = echoing(4);
    description.echoes = { { 0.6, -9 }, { 1.7, -14 } };
    description.antenna_delays = { 0, 0.3, 0, 1 };
    const recording scene = record(description, count * block);
    const separation result = separate_with_taps(scene, 11);
    expect_equalised(scene, result, 0, 11);
    expect_equalised(scene, result, 1, 11);
}

TEST(taps, a_dual_polarisation_link_keeps_its_order)
{
    sim::scene description = sim::make_scene(2, std::vector(2, modulation::QAM16), 28, seed());
    description.channel = sim::dual_polarisation_link(10, seed());
    description.echoes = { { 1, -15 }, { 2.4, -20 } };
    const recording scene = record(description, count * block);
    const separation result = separate_with_taps(scene, 15);
    for (int source = 0; source < 2; ++source) {
        EXPECT_EQ(expect_equalised(scene, result, source, 15).port, source);
    }
}

TEST(taps, spare_taps_cost_nothing_on_a_flat_channel)
{
    const recording scene = record(mixed_scene(5, 22), count * block);
    const separation result = separate_with_taps(scene, 5, 4);
    for (int source = 0; source < 4; ++source) {
        EXPECT_EQ(expect_equalised(scene, result, source, 5).delay, 2);
    }
}

TEST(taps, a_newcomer_changes_nobodys_port_or_delay)
{
    sim::scene description = echoing(5);
    description.transmitters.push_back({ modulation::QPSK });
    description.transmitters[2].on_air = { { 7 * block + 900 } };
    const recording scene = record(description, count * block);
    const separation result = separate_with_taps(scene, 7, 3);
    for (int source = 0; source < 2; ++source) {
        const match before = expect_equalised(scene, result, source, 7, { 2, 7 });
        const match after = expect_equalised(scene, result, source, 7, { 9, count });
        EXPECT_EQ(before.port, after.port);
        EXPECT_EQ(before.delay, after.delay);
    }
    expect_equalised(scene, result, 2, 7, { 9, count });
}

TEST(taps, pulse_shaped_signals_come_out_free_of_each_other_with_their_pulses)
{
    constexpr int taps = 9;
    constexpr blocks late{ 24, 32 };
    sim::scene description = over_the_air(echoing(4));
    description.echoes = { { 1.4, -6 }, { 3, -10 } };
    const recording scene = record(description, late.last * block);
    const separation result = separate_with_taps(scene, taps, 4);
    std::set<int> ports;
    for (int source = 0; source < 2; ++source) {
        const auto truth = late.of(scene.truth).row(source);
        const match found = best_match(late.of(result.outputs), truth, 2 * taps);
        ports.insert(found.port);
        const double alone =
            filtered_sinr_db(late.of(result.outputs).row(found.port), truth, -taps, 3 * taps);
        EXPECT_GT(alone, 20);
        EXPECT_LT(result.reports.back().ports[found.port].sinr_db, alone + 2);
        EXPECT_TRUE(result.reports.back().ports[found.port].locked);
        // Against the pulses as sent, at the best fractional delay of two neighbouring samples.
        const double unbent = std::max(filtered_sinr_db(late.of(result.outputs).row(found.port),
                                                        truth, found.delay - 1, found.delay),
                                       filtered_sinr_db(late.of(result.outputs).row(found.port),
                                                        truth, found.delay, found.delay + 1));
        EXPECT_GT(unbent, 14);
    }
    EXPECT_EQ(ports.size(), 2U);
    EXPECT_EQ(result.reports.back().num_sources, 2);
}

TEST(taps, too_few_are_named_as_the_obstacle_with_a_number_that_works)
{
    sim::scene late_cable = sim::make_scene(3, { modulation::QPSK, modulation::QAM16 }, 25, seed());
    late_cable.antenna_delays = { 0, 1, 0 };
    for (const sim::scene& description : { echoing(4), late_cable }) {
        const recording scene = record(description, count * block);
        const block_report advice = separate_with_taps(scene, 1).reports.back();
        ASSERT_EQ(advice.obstacle, obstacle::ECHOES);
        EXPECT_EQ(separate_with_taps(scene, advice.suggested_taps).locked_ports(count - 1), 2);
    }
}

TEST(taps, without_them_a_delayed_copy_still_gets_no_port)
{
    sim::scene description = sim::make_scene(4, { modulation::QPSK }, 25, seed());
    description.antenna_delays = { 0, 0, 2, 0 };
    const separation result = separate_with_taps(record(description, count * block), 1, 4);
    EXPECT_EQ(result.locked_ports(count - 1), 1);
    EXPECT_EQ(result.reports.back().num_sources, 1);
}

} // namespace
} // namespace gr::bca::test
