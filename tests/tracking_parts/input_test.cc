// SPDX-License-Identifier: GPL-3.0-or-later
// From the antennas to a window: the history, the conditioner and the segmenter.

#include "air.h"
#include "tracking/conditioner.h"
#include "tracking/segmenter.h"

namespace gr::bca::test {
namespace {

TEST(history, keeps_what_is_needed_and_replaces_what_comes_again)
{
    streams ramp(2, length);
    ramp.row(0).setLinSpaced(1, length);
    ramp.row(1) = -ramp.row(0);
    history samples(2);
    for (instant at = 0; at + 300 < length; at += 170) {
        samples.append(row_pointers(ramp, at).data(), at, 300, at - 500);
        const instant first = std::max<instant>(at - 500, 0);
        ASSERT_LE(samples.begin(), first);
        const window kept = samples.view(first, at + 300);
        ASSERT_TRUE(kept.antennas[1].matrix() ==
                    ramp.row(1).segment(first, kept.length()).transpose());
        ASSERT_EQ(kept.kept().sum(), kept.length());
        ASSERT_EQ(samples.view(at + 300, at + 300 + longest_reach).kept().sum(), 0);
    }
}

TEST(conditioner, leaves_out_what_is_no_number_an_impulse_or_a_dropout)
{
    recording scene = record(pair(3), length);
    scene.antennas(1, 100) = NAN;
    scene.antennas(2, 900) = 100;
    scene.antennas.middleCols(2000, 20).setZero();
    air heard(scene);
    EXPECT_EQ(conditioner().screen(heard.samples), length);
    Eigen::ArrayXf expected = Eigen::ArrayXf::Ones(length);
    expected(100) = expected(900) = 0;
    expected.segment(2000, 20).setZero();
    EXPECT_TRUE((heard.all().kept() == expected).all());
    EXPECT_TRUE(heard.all().antennas[1].allFinite());
}

TEST(conditioner, subtracts_a_spur_from_the_past_and_from_what_follows)
{
    sim::scene description = pair(2, 20);
    description.transmitters[0].power_db = description.transmitters[1].power_db = -100;
    const recording clean = record(description, 2 * length);
    streams spoilt = clean.antennas;
    spoilt.row(1) += rotated(waveform::Ones(2 * length), 1, 0.7).matrix().transpose();
    history samples(2);
    samples.append(row_pointers(spoilt).data(), 0, length, 0);
    conditioner front;
    EXPECT_TRUE(
        front.notch(samples, samples.view(0, length).centred(column_vector::Zero(2)), 0, false));
    samples.append(row_pointers(spoilt, length).data(), length, length, 0);
    front.take(samples, length);
    const waveform left =
        samples.view(0, 2 * length).antennas[1] - clean.antennas.row(1).transpose().array();
    EXPECT_LT(decibels(mean_power(left)), -30);
}

TEST(conditioner, sees_clipping_that_sets_in_behind_a_correction)
{
    sim::scene description = pair(4);
    const recording clean = record(description, length);
    description.impairments.full_scale = 1.5;
    const recording clipped = record(description, length);
    history samples(4);
    conditioner front;
    samples.append(row_pointers(clean.antennas).data(), 0, length, 0);
    front.take(samples, 0);
    front.amend(samples,
                { Eigen::ArrayXcd::Ones(4), Eigen::ArrayXcd::Constant(4, complex(0, 0.01)) });
    EXPECT_FALSE(samples.view(0, length).was_clipped);
    samples.append(row_pointers(clipped.antennas).data(), length, length, 0);
    front.take(samples, length);
    EXPECT_TRUE(samples.view(length, 2 * length).was_clipped);
}

TEST(radio_faults, swapped_rails_are_found_on_the_right_antenna_and_on_no_sound_one)
{
    sim::scene description = pair(4);
    description.channel = { 1, 0.5F, { 0, 1 }, -1, 0.7F, { 0, -1 }, -0.4F, { 0.5F, 0.8F } };
    waveforms antennas = record(description, length).antennas.transpose();
    EXPECT_FALSE(find_swapped_rails(antennas));
    antennas.col(2) = sample(0, 1) * antennas.col(2).conjugate();
    const auto found = find_swapped_rails(antennas);
    ASSERT_TRUE(found);
    EXPECT_TRUE(
        (found.value_or(iq_correction{}).mirrored.abs() == Eigen::Array4d(0, 0, 1, 0)).all());
}

TEST(radio_faults, spare_antennas_tell_an_imbalance_better_than_the_signals_are_circular)
{
    const waveforms sound = record(pair(5, 40), length).antennas.transpose();
    EXPECT_FALSE(find_imbalance(sound));
    const Eigen::ArrayXcf images =
        Eigen::ArrayXcf::LinSpaced(5, sample(-0.08F, 0.03F), sample(0.06F, 0.07F));
    const auto found = find_imbalance(sound + sound.conjugate().rowwise() * images.transpose());
    ASSERT_TRUE(found);
    // Each antenna alone would be off by 0.008.
    EXPECT_LT((found.value_or(iq_correction{}).mirrored + images.cast<complex>()).abs().maxCoeff(),
              0.002);
}

TEST(segmenter, cuts_before_a_newcomer_and_finds_the_longest_stretch)
{
    sim::scene description = pair(3);
    description.transmitters[1].on_air = { { 1000 } };
    const air heard(description);
    const segment first = find_segment(empty_estimate(3), heard.all());
    EXPECT_NEAR(first.end, 1000, 4);
    EXPECT_LE(first.block_end, 1000);
    const window longest = longest_segment(empty_estimate(3), heard.all());
    EXPECT_NEAR(longest.start, 1000, 4);
    EXPECT_GT(longest.length(), length / 3);
}

} // namespace
} // namespace gr::bca::test
