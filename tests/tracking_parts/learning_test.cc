// SPDX-License-Identifier: GPL-3.0-or-later
// From references to channels, and from channels to the filter.

#include "air.h"
#include "support/scoring.h"
#include "tracking/combiner.h"
#include "tracking/echoes.h"
#include "tracking/noise.h"
#include "tracking/regression.h"

namespace gr::bca::test {
namespace {

double channel_error(const estimate& state, const air& heard, int k, double time = 0)
{
    return (state.transmitters[k].channel.at(time) - heard.scene.channel.col(k)).squaredNorm();
}

TEST(regression, sums_what_its_terms_spell_out_around_samples_that_are_left_out)
{
    air heard(pair(2));
    heard.samples.flags(700, 710).setZero();
    const std::vector<cleaned_signal> references = heard.true_references();
    std::vector<term> terms{ { term::dc, 0, 0 } };
    for (int lag = -4; lag <= 4; ++lag) {
        terms.push_back({ 0, lag, 0 });
        terms.push_back({ 1, lag, 0 });
    }
    const regression sums(heard.all(), column_vector::Zero(2), references, terms);
    EXPECT_EQ(sums.count(), length - 8 - 10);
    waveforms design = waveforms::Ones(length, static_cast<Index>(terms.size()));
    for (Index j = 1; j < design.cols(); ++j) {
        design.col(j) =
            padded(heard.sent(terms[j].transmitter), 4).col(0).segment(4 - terms[j].lag, length);
    }
    weigh(design, sums.used());
    EXPECT_TRUE(sums.gram().isApprox(cross_sum(design, design), 1e-5));
    EXPECT_TRUE(sums.cross().isApprox(cross_sum(heard.all().antennas, design), 1e-5));
}

TEST(channel_fit, reaches_the_bound_and_gains_by_its_memory)
{
    sim::simulator source(pair(8));
    estimate state = air(pair(8)).blank();
    for (int window = 1; window <= 8; ++window) {
        const air heard(record(source, length));
        state = heard.trained(state).state;
        const double bound = 8 * heard.scene.noise_power / (window * length);
        EXPECT_FALSE(state.is_moving());
        EXPECT_LT(channel_error(state, heard, 0), 4 * bound) << window;
    }
}

TEST(channel_fit, forgets_a_channel_that_has_jumped)
{
    const air before(pair(4));
    sim::scene description = pair(4);
    description.seed += 1000;
    const air after(description);
    const estimate state = after.trained(before.trained(before.blank()).state).state;
    EXPECT_LT(channel_error(state, after, 0), 1e-4);
    EXPECT_LT(state.transmitters[0].memory, length + 1);
}

TEST(channel_fit, gives_a_moving_channel_its_slope)
{
    sim::scene description = pair(4, 30);
    description.doppler = 1e-5;
    const air heard(description);
    const estimate first = heard.trained(heard.blank()).state;
    EXPECT_TRUE(first.is_moving());
    EXPECT_LT(channel_error(first, heard, 0, length), 0.01);
}

TEST(echoes, get_taps_where_there_are_some_and_none_elsewhere)
{
    const air flat(pair(3));
    for (const lag_range lags :
         find_echoes(flat.blank(), flat.all(), flat.true_references(), defaults)) {
        EXPECT_EQ(lags.size(), 1);
    }
    sim::scene description = pair(3);
    description.echoes = { { 7, -10 } };
    const air heard(description);
    for (const lag_range lags :
         find_echoes(heard.blank(), heard.all(), heard.true_references(), defaults)) {
        EXPECT_TRUE(lags.holds(7));
        EXPECT_LT(lags.size(), 14);
    }
}

TEST(combiner, is_the_mmse_filter_at_unit_gain)
{
    const air heard(pair(3, 8));
    const waveforms z =
        outputs(heard.trained(heard.blank()).state, heard.all(), defaults.filter_limits);
    for (int k = 0; k < 2; ++k) {
        EXPECT_NEAR(heard.sinr(z.col(k), k), oracle_sinr_db(heard.scene, k), 0.5);
        EXPECT_LT(std::abs(inner(z.col(k), heard.sent(k)) / energy(heard.sent(k)) - 1.0), 0.02);
    }
}

TEST(combiner, equalises_as_well_as_a_trained_filter)
{
    sim::scene description = pair(4, 20);
    description.echoes = { { 2, -6 } };
    const air heard(description);
    const waveforms z =
        outputs(heard.trained(heard.blank(), { 0, 2 }).state, heard.all(), defaults.filter_limits);
    for (int k = 0; k < 2; ++k) {
        EXPECT_GT(heard.sinr(z.col(k).segment(16, length - 32), k, 16),
                  trained_sinr_db(heard.scene.antennas, heard.scene.truth.row(k), 7, 3) - 0.5);
    }
}

TEST(noise, is_the_receivers_and_any_direction_beyond_it_is_counted)
{
    const air heard(pair(5));
    const adaptation whole = heard.trained(heard.blank());
    EXPECT_EQ(unexplained_directions(whole.state, length).rank, 0);
    EXPECT_NEAR(decibels(receiver_noise(whole, 0).mean() / heard.scene.noise_power), 0, 0.5);

    recording partly_known = heard.scene;
    partly_known.truth.conservativeResize(1, length);
    const air other(partly_known);
    EXPECT_EQ(unexplained_directions(other.trained(other.blank()).state, length).rank, 1);
}

} // namespace
} // namespace gr::bca::test
