// SPDX-License-Identifier: GPL-3.0-or-later
// Who is who, who is on which port, and what work is due.

#include "air.h"

#include "estimation/work.h"
#include "tracking/identity.h"
#include "tracking/ports.h"
#include "tracking/report_builder.h"
#include "tracking/schedule.h"
#include "tracking/work_budget.h"

namespace gr::bca::test {
namespace {

//! On four antennas, each transmitter reaching the one that its id names and a little of the
//! others.
estimate on_the_air(const std::vector<int>& ids)
{
    estimate state = empty_estimate(4);
    for (const int id : ids) {
        transmitter& one = state.transmitters.emplace_back();
        one.id = id;
        one.channel.terms = { (0.1 + column_vector::Unit(4, id % 4).array()).matrix() };
        one.fit = { constant_envelope(), 1, 1e-3, 1e-3, 1e3, 1, true };
        one.autocorrelation.setOnes(1);
        one.memory = full_window;
    }
    state.correlation.setIdentity(state.size(), state.size());
    state.filter.weights.setOnes(state.size(), 4);
    state.filter.offsets.setZero(state.size());
    state.noise_memory = full_window;
    return state;
}

TEST(identity, goes_by_direction_in_any_order_and_phase)
{
    estimate found = on_the_air({ 2, 3, 1 });
    for (transmitter& one : found.transmitters) {
        one.id = 0;
        one.channel *= complex(0, 1);
    }
    const estimate known = on_the_air({ 1, 2 });
    identify(found, known.transmitters, 0);
    EXPECT_EQ(found.transmitters[0].id, 2);
    EXPECT_EQ(found.transmitters[1].id, 0);
    EXPECT_EQ(found.transmitters[2].id, 1);
    EXPECT_TRUE(found.transmitters[2].signature(0).isApprox(known.transmitters[0].signature(0)));
}

TEST(ports, wait_for_a_transmitter_that_pauses_until_another_needs_one)
{
    port_map ports(2);
    ports.update(on_the_air({ 1, 2 }), 0);
    const int first = ports.transmitter_on(0) == 0 ? 0 : 1;
    EXPECT_TRUE(ports.take_news(0) && ports.take_news(1));

    ports.update(on_the_air({ 2 }), 100);
    EXPECT_FALSE(ports.transmitter_on(first));
    ports.update(on_the_air({ 2, 1 }), 200);
    EXPECT_EQ(ports.transmitter_on(first), 1);
    EXPECT_FALSE(ports.take_news(first));

    ports.update(on_the_air({ 3, 2 }), 300);
    EXPECT_EQ(ports.transmitter_on(first), 0);
    EXPECT_TRUE(ports.take_news(first));
    EXPECT_FALSE(ports.take_news(1 - first) || ports.is_reserved_for(1));
}

TEST(report_builder, averages_the_unwanted_power_and_holds_a_lock_for_one_more_db)
{
    port_map ports(1);
    ports.update(on_the_air({ 1 }), 0);
    report_builder builder(1);
    const auto report_of = [&](const std::vector<double>& inverse_sinrs) {
        for (const double inverse_sinr : inverse_sinrs) {
            builder.add(ports, { { inverse_sinr, true } }, 100);
        }
        return builder.finish(ports).ports[0];
    };
    EXPECT_FALSE(report_of({ 0.56 }).locked);
    EXPECT_NEAR(report_of({ 0.001, 0.003 }).sinr_db, 27, 0.02);
    EXPECT_TRUE(report_of({ 0.56 }).locked);
    EXPECT_FALSE(report_of({ 0.7 }).locked);
}

TEST(schedule, reclassification_grows_rarer_and_only_a_still_channel_is_steady)
{
    const air heard(pair(4));
    adaptation result = heard.trained(heard.blank());
    result.state = on_the_air({ 1, 2 });
    schedule plan;
    plan.note_acquisition(result, default_block_length);
    plan.note_adaptation(result, false);
    EXPECT_TRUE(plan.reclassification_is_due(full_window));
    EXPECT_TRUE(plan.plan_steady_state(result.state, { { 1e-3, true }, { 1e-3, true } }));

    result.samples.start += length;
    plan.note_reclassification(result);
    EXPECT_FALSE(plan.reclassification_is_due(16 * full_window));
    result.state.dc.terms.resize(2, result.state.dc.terms[0]);
    plan.note_adaptation(result, true);
    EXPECT_FALSE(plan.plan_steady_state(result.state, { { 1e-3, true }, { 1e-3, true } }));
}

//! The share of blocks in which a search may run, if each takes 2 us a sample.
double share_searched(double live_rate, bool finds)
{
    constexpr int blocks = 100'000;
    work_budget budget(5, live_rate);
    int searches = 0;
    for (int block = 0; block < blocks; ++block) {
        const bool runs = !budget.is_spent();
        EXPECT_TRUE(runs || block > 50);
        searches += runs ? 1 : 0;
        budget.note_block(2000, runs ? 4'000'000 : 0, runs && finds);
    }
    return static_cast<double>(searches) / blocks;
}

TEST(work_budget, holds_up_searches_in_vain_and_any_that_a_live_radio_has_no_time_for)
{
    EXPECT_NEAR(share_searched(0, false), 0.1, 0.001);
    EXPECT_EQ(share_searched(0, true), 1);
    EXPECT_NEAR(share_searched(2e6, true), 0.1, 0.001);
    EXPECT_EQ(share_searched(48e3, false), 1);
}

TEST(work_meter, counts_its_own_life_and_restores_the_outer_limit)
{
    count_work(7);
    const work_meter outer(100);
    {
        const work_meter inner(10);
        count_work(11);
        EXPECT_TRUE(is_overworked());
    }
    EXPECT_FALSE(is_overworked());
    EXPECT_EQ(outer.reading(), 11);
}

} // namespace
} // namespace gr::bca::test
