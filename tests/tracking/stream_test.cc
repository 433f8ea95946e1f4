// SPDX-License-Identifier: GPL-3.0-or-later
// What the separator promises from block to block, and its settings.

#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;
using core = separator<std::complex<float>>;

constexpr Eigen::Index length = 12 * block;

double worst_sinr_db(const recording& scene, const separation& result, stretch time)
{
    double worst = score_limit_db;
    for (int source = 0; source < scene.truth.rows(); ++source) {
        worst = std::min(
            worst, best_match(time.of(result.outputs), time.of(scene.truth).row(source)).sinr_db);
    }
    return worst;
}

// Twins that differ in one setting for a single block, long after acquisition.
TEST(stream, alpha_and_the_objective_change_a_late_step)
{
    for (const sim::scene& description : { mixed_scene(6, 22), over_the_air(mixed_scene(6, 22)) }) {
        const recording scene = record(description, length);
        const auto filters_with = [&](double alpha, objective kind) {
            core tracker(settings_for(scene));
            separation result;
            result.extend(tracker, scene.antennas, length - block);
            tracker.set_alpha(alpha);
            tracker.set_objective(kind);
            result.extend(tracker, scene.antennas, length);
            return tracker.filters();
        };
        const auto usual = filters_with(0, objective::J21);
        EXPECT_EQ(filters_with(0, objective::J21), usual);
        EXPECT_NE(filters_with(0.5, objective::J21), usual);
        for (const objective kind : { objective::J1, objective::J22, objective::J2INF }) {
            EXPECT_NE(filters_with(0, kind), usual) << static_cast<int>(kind);
        }
    }
}

// These sources have no constellation, only the faces of their box.
TEST(stream, continuous_sources_separate_by_their_ranges_even_if_correlated)
{
    for (const auto& [correlation, least_db] : { std::pair(0.0, 32), std::pair(0.6, 20) }) {
        sim::scene description =
            sim::make_scene(3, std::vector(3, modulation::UNIFORM), 60, seed());
        description.correlation = correlation;
        description.max_condition = 3;
        const recording scene = record(description, length);
        EXPECT_GT(
            worst_sinr_db(scene, separate(scene.antennas, settings_for(scene)), blocks(8, 12)),
            least_db)
            << correlation;
    }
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
                expect_received(scene, result, source, blocks(0, 4), { refine ? 0.5 : 2.5 });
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
        EXPECT_EQ(expect_received(scene, result, source, blocks(11, 12), { 2.5 }),
                  expect_received(scene, result, source, blocks(0, 1), { 2.5 }));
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
    EXPECT_GT(alpha_at(40, 0), alpha_at(8, 0) + 0.05);
    EXPECT_EQ(alpha_at(40, 0.7), 0.7);
}

TEST(stream, a_short_tail_is_separated_too)
{
    const recording scene = record(mixed_scene(6, 22), 2 * block + 9);
    const separation result = separate(scene.antennas, settings_for(scene));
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
    const stretch last = result.reports.back().time;
    const row_major matrix(weights.data(), 4, 6);
    EXPECT_TRUE((matrix * last.of(scene.antennas)).isApprox(last.of(result.outputs), 1e-4F));
    EXPECT_TRUE((matrix * row_major(channel.data(), 6, 4)).isIdentity(1e-2F));
}

TEST(stream, a_carrier_at_zero_is_kept_only_on_request)
{
    sim::scene description = sim::make_scene(3, { modulation::QPSK, modulation::TONE }, 25, seed());
    description.max_condition = 2;
    const recording scene = record(description, length);
    separator_settings settings = settings_for(scene);
    EXPECT_EQ(separate(scene.antennas, settings).reports.back().num_sources, 1);
    settings.remove_dc = false;
    EXPECT_GT(worst_sinr_db(scene, separate(scene.antennas, settings), blocks(2, 12)), 15);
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
        EXPECT_EQ(expect_received(scene, result, source, blocks(0, 1)), ports[source]);
    }
}

TEST(stream, two_polarisations_keep_their_places_at_every_start)
{
    for (std::uint64_t start = 0; start < 8; ++start) {
        sim::scene description =
            sim::make_scene(2, std::vector(2, modulation::QAM16), 25, 20 * seed() + start);
        description.channel = sim::dual_polarisation_link(6, description.seed);
        const recording scene = record(description, block);
        const separation result = separate(scene.antennas, settings_for(scene));
        EXPECT_EQ(expect_received(scene, result, 0, blocks(0, 1)), 0);
        EXPECT_EQ(expect_received(scene, result, 1, blocks(0, 1)), 1);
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
        const auto reports = result.during(blocks(2, 12), scorable);
        for (const placed_report& report : reports) {
            // Below this, 16-QAM's points blur into each other.
            const double truth = best_true_sinr_db(scene, result, port, report.time);
            EXPECT_LT(report.ports[port].sinr_db, truth + (truth > 16 ? 1 : 5));
            EXPECT_GE(report.ports[port].sinr_db, truth > 16 ? truth - 1 : 0);
        }
        EXPECT_LT(reports.back().ports[port].sinr_db, reports.front().ports[port].sinr_db - 1);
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
    EXPECT_TRUE(result.outputs == separate(scene.antennas, settings_for(scene)).outputs);
}

TEST(stream, the_burst_tags_change_no_sample)
{
    sim::scene description = mixed_scene(5, 22);
    description.transmitters[0].bursts = { 1500 };
    const recording scene = record(description, 4 * block);
    separator_settings settings = settings_for(scene);
    const separation plain = separate(scene.antennas, settings);
    settings.bursts = true;
    EXPECT_TRUE(separate(scene.antennas, settings).outputs == plain.outputs);
}

TEST(stream, any_block_length_works)
{
    const recording scene =
        record(sim::make_scene(3, { modulation::QPSK, modulation::QAM16 }, 30, seed()), length);
    for (const int block_length : { min_block_length, 50, 333, 5000, max_block_length }) {
        SCOPED_TRACE(block_length);
        separator_settings settings = settings_for(scene);
        settings.block_length = block_length;
        EXPECT_GT(worst_sinr_db(scene, separate(scene.antennas, settings), blocks(1, 12)),
                  oracle_sinr_db(scene, 0) - 10);
    }
}

} // namespace
} // namespace gr::bca::test
