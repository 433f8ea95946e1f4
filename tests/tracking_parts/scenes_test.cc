// SPDX-License-Identifier: GPL-3.0-or-later
// Finding a scene, following it and judging it.

#include "air.h"
#include "tracking/acquirer.h"
#include "tracking/change_detector.h"
#include "tracking/combiner.h"
#include "tracking/monitor.h"
#include "tracking/rating.h"
#include "tracking/resumption.h"

namespace gr::bca::test {
namespace {

adaptation acquired(const air& heard, const std::vector<transmitter>& known = {})
{
    adaptation found = acquire(empty_estimate(heard.all(), defaults), known, heard.all(), defaults);
    for (int k = 0; k < found.state.size() && known.empty(); ++k) {
        found.state.transmitters[k].id = k + 1;
    }
    return found;
}

//! The same channel and time, with the second transmitter off.
air without_second(sim::scene description)
{
    description.transmitters[1].on_air = { { 10 * length } };
    return air(description);
}

int source_of(const transmitter& one) { return one.fit.model->name() == "qpsk" ? 0 : 1; }

TEST(acquirer, finds_each_transmitter_with_its_model_and_its_rating_is_true)
{
    const air heard(pair(4, 20));
    const adaptation found = acquired(heard);
    ASSERT_EQ(found.state.size(), 2);
    EXPECT_TRUE(is_resolved(found));
    const std::vector<rating> ratings = rate(found, 0, length);
    std::vector<std::string> names;
    for (int k = 0; k < 2; ++k) {
        const transmitter& one = found.state.transmitters[k];
        names.push_back(one.fit.model->name());
        EXPECT_NEAR(-decibels(ratings[k].inverse_sinr),
                    heard.sinr(found.cleaned_outputs.col(k), source_of(one)), 0.5);
    }
    std::sort(names.begin(), names.end());
    EXPECT_EQ(names, (std::vector<std::string>{ "16qam", "qpsk" }));
    EXPECT_EQ(find_obstacle(found.state, ratings, defaults), obstacle::NONE);
}

TEST(acquirer, gives_a_known_transmitter_its_id_and_a_stranger_none)
{
    const adaptation before = acquired(without_second(pair(4)));
    ASSERT_EQ(before.state.size(), 1);
    const estimate after = acquired(air(pair(4)), before.state.transmitters).state;
    ASSERT_EQ(after.size(), 2);
    for (const transmitter& one : after.transmitters) {
        EXPECT_EQ(one.id, source_of(one) == 0 ? 1 : 0);
    }
}

TEST(adapter, takes_a_leak_out_of_the_filter)
{
    const air heard(pair(3));
    estimate state = acquired(heard).state;
    ASSERT_EQ(state.size(), 2);
    const int source = source_of(state.transmitters[0]);
    const double best = heard.sinr(apply(state.filter, heard.all().antennas).col(0), source);
    state.filter.weights.row(0) += 0.15 * state.filter.weights.row(1);
    state.transmitters[0].memory = state.transmitters[1].memory = state.noise_memory = 0;
    const adaptation result = adapt(state, heard.all(), {}, defaults);
    EXPECT_GT(heard.sinr(apply(result.state.filter, heard.all().antennas).col(0), source),
              best - 0.1);
}

TEST(monitor, sees_a_transmitter_come_or_go_and_no_change_where_there_is_none)
{
    const air one = without_second(pair(3));
    const air two(pair(3));
    for (const air* before : { &one, &two }) {
        const adaptation last = acquired(*before);
        for (const air* after : { &one, &two }) {
            const adaptation next = adapt(last.state, after->all(), { length }, defaults);
            EXPECT_EQ(continues(last.state, next, 0), before == after);
            EXPECT_EQ(change_detector(last).levels_hold(
                          apply(last.state.filter, after->all().antennas), after->all()),
                      before == after);
        }
    }
}

TEST(resumption, follows_known_transmitters_off_and_on_but_takes_no_stranger)
{
    const air two(pair(4));
    const estimate both = acquired(two).state;
    ASSERT_EQ(both.size(), 2);
    EXPECT_FALSE(resume(both, {}, two.all(), defaults));

    const air one = without_second(pair(4));
    const estimate alone = resume(both, {}, one.all(), defaults).value_or(acquired(two)).state;
    ASSERT_EQ(alone.size(), 1);
    EXPECT_EQ(source_of(alone.transmitters[0]), 0);
    const std::vector paused{ both.transmitters[2 - alone.transmitters[0].id] };
    EXPECT_TRUE(resume(alone, paused, two.all(), defaults));

    recording stranger = two.scene;
    stranger.antennas +=
        Eigen::Vector4cf(1, -1, sample(0, 1), 0.5F) * two.scene.truth.row(1).reverse();
    const air three(stranger);
    EXPECT_FALSE(resume(alone, paused, three.all(), defaults));
}

} // namespace
} // namespace gr::bca::test
