// SPDX-License-Identifier: GPL-3.0-or-later
// What the separator promises from block to block, and its settings.

#include "tracking/trial.h"

#include <numeric>

namespace gr::bca::test {
namespace {

using sim::modulation;
using core = separator<std::complex<float>>;

constexpr Eigen::Index length = 12 * block;

double worst_sinr_db(const recording& scene, const separation& result, blocks stretch)
{
    double worst = score_limit_db;
    for (int source = 0; source < scene.truth.rows(); ++source) {
        worst = std::min(
            worst,
            best_match(stretch.of(result.outputs), stretch.of(scene.truth).row(source)).sinr_db);
    }
    return worst;
}

//! The worst output of each block, averaged.
double mean_sinr_of_continuous_sources_db(double correlation)
{
    constexpr Eigen::Index count = 40;
    sim::scene description = sim::make_scene(3, std::vector(3, modulation::UNIFORM), 60, seed());
    description.correlation = correlation;
    description.max_condition = 3;
    const recording scene = record(description, count * block);
    const separation result = separate(scene.antennas, settings_for(scene));
    double mean = 0;
    for (Eigen::Index index = 0; index < count; ++index) {
        mean += worst_sinr_db(scene, result, { index, index + 1 }) / count;
    }
    return mean;
}

TEST(stream, every_block_takes_a_range_step)
{
    // The step is the only part of a block's update that alpha enters.
    for (const sim::scene& description : { mixed_scene(6, 22), over_the_air(mixed_scene(6, 22)) }) {
        const recording scene = record(description, length);
        for (Eigen::Index index = 1; index < 12; ++index) {
            const auto matrix_with = [&](double alpha) {
                core tracker(settings_for(scene));
                separation result;
                result.extend(tracker, scene.antennas, index * block);
                tracker.set_alpha(alpha);
                result.extend(tracker, scene.antennas, (index + 1) * block);
                return tracker.matrix();
            };
            EXPECT_NE(matrix_with(0), matrix_with(1)) << index;
        }
    }
}

// These sources have no constellation, only the faces of their box. Without the range step, the
// first figure is 2 to 6 dB lower.
TEST(stream, continuous_sources_separate_by_their_ranges)
{
    EXPECT_GT(mean_sinr_of_continuous_sources_db(0), 42.5);
    EXPECT_GT(mean_sinr_of_continuous_sources_db(0.6), 22);
}

TEST(stream, every_objective_separates_with_and_without_refinement)
{
    const recording scene = record(mixed_scene(6, 25), 4 * block);
    for (const objective kind :
         { objective::J1, objective::J21, objective::J22, objective::J2INF }) {
        for (const bool refine : { true, false }) {
            SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << " " << refine);
            separator_settings settings = settings_for(scene);
            settings.objective = kind;
            settings.refine = refine;
            const separation result = separate(scene.antennas, settings);
            for (int source = 0; source < 4; ++source) {
                expect_received(scene, result, source, { 0, 4 }, { refine ? 0.1 : 2.5, 0.5, 2 });
            }
        }
    }
}

TEST(stream, the_plain_iteration_follows_fading)
{
    sim::scene description = mixed_scene(6, 20);
    description.doppler = 2e-6;
    const recording scene = record(description, length);
    separator_settings settings = settings_for(scene);
    settings.refine = false;
    const separation result = separate(scene.antennas, settings);
    for (int source = 0; source < 4; ++source) {
        EXPECT_EQ(expect_received(scene, result, source, { 11, 12 }, { 1.5, 1, 2 }),
                  expect_received(scene, result, source, { 0, 1 }, { 1.5, 1, 2 }));
    }
}

TEST(stream, alpha_follows_the_noise_unless_given)
{
    const auto alpha_at = [](double snr_db, double given) {
        const recording scene = record(mixed_scene(6, snr_db), block);
        separator_settings settings = settings_for(scene);
        settings.alpha = given;
        return separate(scene.antennas, settings).reports[0].ports[0].alpha;
    };
    EXPECT_GT(alpha_at(40, 0), 0.96);
    EXPECT_LT(alpha_at(8, 0), 0.87);
    EXPECT_EQ(alpha_at(40, 0.7), 0.7);
}

TEST(stream, a_short_tail_keeps_the_last_matrix)
{
    const recording scene = record(mixed_scene(6, 22), 2 * block + 9);
    core tracker(settings_for(scene));
    separation result;
    result.extend(tracker, scene.antennas, 2 * block);
    const auto before = tracker.matrix();
    result.extend(tracker, scene.antennas, scene.antennas.cols());
    EXPECT_EQ(tracker.matrix(), before);
    for (int source = 0; source < 4; ++source) {
        EXPECT_GT(best_match(result.outputs.rightCols(9), scene.truth.row(source).tail(9)).sinr_db,
                  12);
    }
}

TEST(stream, outputs_are_the_matrix_times_the_inputs_and_the_channel_is_its_inverse)
{
    using row_major = Eigen::Map<const streams>;
    const recording scene = record(mixed_scene(6, 30), length);
    separator_settings settings = settings_for(scene);
    settings.remove_dc = false;
    core tracker(settings);
    separation result;
    result.extend(tracker, scene.antennas, length);
    const auto weights = tracker.matrix();
    const auto channel = tracker.channel();
    const row_major matrix(weights.data(), 4, 6);
    EXPECT_TRUE((matrix * scene.antennas.rightCols(block))
                    .isApprox(result.outputs.rightCols(block), 1e-4F));
    EXPECT_TRUE((matrix * row_major(channel.data(), 6, 4)).isIdentity(1e-3F));
}

TEST(stream, a_carrier_at_zero_is_kept_only_on_request)
{
    sim::scene description = sim::make_scene(3, { modulation::QPSK, modulation::TONE }, 25, seed());
    description.max_condition = 2;
    const recording scene = record(description, length);
    separator_settings settings = settings_for(scene);
    EXPECT_EQ(separate(scene.antennas, settings).reports.back().num_sources, 1);
    settings.remove_dc = false;
    EXPECT_GT(worst_sinr_db(scene, separate(scene.antennas, settings), { 2, 12 }), 15);
}

TEST(stream, ports_start_strongest_first)
{
    sim::scene description = mixed_scene(8, 22);
    const std::array<double, 4> powers_db{ 10, 30, 0, 20 };
    for (int source = 0; source < 4; ++source) {
        description.transmitters[source].power_db = powers_db[source];
    }
    const recording scene = record(description, block);
    const separation result = separate(scene.antennas, settings_for(scene));
    const std::array<int, 4> ports{ 2, 0, 3, 1 };
    for (int source = 0; source < 4; ++source) {
        EXPECT_EQ(expect_received(scene, result, source, { 0, 1 }), ports[source]);
    }
}

TEST(stream, two_polarisations_keep_their_places_at_every_start)
{
    for (std::uint64_t start = 0; start < 20; ++start) {
        sim::scene description =
            sim::make_scene(2, std::vector(2, modulation::QAM16), 25, 20 * seed() + start);
        description.channel = sim::dual_polarisation_link(6, description.seed);
        const recording scene = record(description, block);
        const separation result = separate(scene.antennas, settings_for(scene));
        EXPECT_EQ(expect_received(scene, result, 0, { 0, 1 }), 0);
        EXPECT_EQ(expect_received(scene, result, 1, { 0, 1 }), 1);
    }
}

TEST(stream, tags_stay_true_while_frozen)
{
    sim::scene description = mixed_scene(6, 25);
    description.doppler = 3e-6;
    const recording scene = record(description, length);
    core tracker(settings_for(scene));
    separation result;
    result.extend(tracker, scene.antennas, 2 * block);
    const auto frozen = tracker.matrix();
    tracker.set_frozen(true);
    result.extend(tracker, scene.antennas, length);
    EXPECT_EQ(tracker.matrix(), frozen);
    for (int port = 0; port < 4; ++port) {
        for (Eigen::Index index = 2; index < 12; ++index) {
            EXPECT_NEAR(result.reports[index].ports[port].sinr_db,
                        best_true_sinr_db(scene, result, port, index), 0.5);
        }
        EXPECT_LT(result.reports[11].ports[port].sinr_db,
                  result.reports[1].ports[port].sinr_db - 3);
    }
}

TEST(stream, reset_starts_afresh)
{
    const recording scene = record(mixed_scene(5, 22), 3 * block);
    sim::scene other = over_the_air(mixed_scene(5, 10));
    other.impairments.dc = 100;
    core tracker(settings_for(scene));
    separation().extend(tracker, record(other, length).antennas, length);
    tracker.reset();
    separation result;
    result.extend(tracker, scene.antennas, 3 * block);
    EXPECT_EQ(result.outputs, separate(scene.antennas, settings_for(scene)).outputs);
}

TEST(stream, any_block_length_works)
{
    const recording scene =
        record(sim::make_scene(3, { modulation::QPSK, modulation::QAM16 }, 30, seed()), 40 * block);
    for (const int block_length : { min_block_length, 50, 333, 5000, max_block_length }) {
        SCOPED_TRACE(block_length);
        separator_settings settings = settings_for(scene);
        settings.block_length = block_length;
        EXPECT_GT(worst_sinr_db(scene, separate(scene.antennas, settings), { 1, 40 }),
                  oracle_sinr_db(scene, 0) - 10);
    }
}

} // namespace
} // namespace gr::bca::test
