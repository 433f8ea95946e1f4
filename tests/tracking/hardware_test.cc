// SPDX-License-Identifier: GPL-3.0-or-later
// What receivers do to signals, and samples that are not numbers.

#include "tracking/trial.h"

#include <limits>

namespace gr::bca::test {
namespace {

constexpr Eigen::Index length = 14 * block;

//! Each fault is tried on symbols and on pulse-shaped signals.
class hardware : public testing::TestWithParam<bool>
{
protected:
    static sim::scene scene()
    {
        sim::scene description = mixed_scene(6, GetParam() ? 15 : 22);
        description.transmitters.pop_back();
        description.max_condition = 4;
        return GetParam() ? over_the_air(description) : description;
    }

    static limits allowed() { return { GetParam() ? 1 : 0.5 }; }

    static void
    expect_as_if_perfect(const sim::scene& perfect, const sim::scene& faulty, limits loss)
    {
        const recording clean = record(perfect, length);
        separator_settings settings = settings_for(clean);
        settings.num_outputs = settings.num_inputs;
        const separation result = separate(record(faulty, length).antennas, settings);
        for (int source = 0; source < 3; ++source) {
            expect_received(clean, result, source, blocks(4, 14), loss);
        }
        for (const placed_report& report : result.during(blocks(0, 14))) {
            EXPECT_LE(report.locked_ports(), 3) << report.time.begin;
        }
    }

    //! Scores the outputs against the clean scene, except at the samples that were spoilt.
    static void expect_unharmed(const recording& clean, const streams& spoilt)
    {
        separation result = separate(spoilt, settings_for(clean));
        recording scored = clean;
        for (Eigen::Index n = 0; n < spoilt.cols(); ++n) {
            if (!(spoilt.col(n).array() == clean.antennas.col(n).array()).all()) {
                result.outputs.col(n).setZero();
                scored.antennas.col(n).setZero();
                scored.truth.col(n).setZero();
            }
        }
        for (int source = 0; source < 3; ++source) {
            expect_received(scored, result, source, blocks(2, 14), allowed());
        }
    }
};

TEST_P(hardware, any_scale)
{
    for (const float scale : { 1e-9F, 1e9F }) {
        recording scaled = record(scene(), length);
        scaled.antennas *= scale;
        expect_all_received(scaled, allowed());
    }
}

TEST_P(hardware, the_first_antenna_carries_only_noise)
{
    recording deaf = record(scene(), length);
    deaf.antennas.row(0) -= deaf.channel.row(0).cast<std::complex<float>>() * deaf.truth;
    EXPECT_EQ(expect_all_received(deaf, allowed()).reports.back().num_sources, 3);
}

TEST_P(hardware, one_antenna_is_tens_of_db_down)
{
    recording weak = record(scene(), length);
    weak.antennas.row(2) *= 0.02F;
    EXPECT_EQ(expect_all_received(weak, allowed()).reports.back().num_sources, 3);
}

TEST_P(hardware, gains_a_few_db_apart)
{
    recording uneven = record(scene(), length);
    for (int antenna = 0; antenna < 6; ++antenna) {
        uneven.antennas.row(antenna) *= 0.7F + 0.12F * static_cast<float>(antenna);
    }
    EXPECT_EQ(expect_all_received(uneven, allowed()).reports.back().num_sources, 3);
}

TEST(unequal_noise, is_measured_by_spare_antennas)
{
    const recording quiet =
        record(sim::make_scene(4, { sim::modulation::OFDM }, 100, seed()), length);
    const streams noise =
        record(sim::make_scene(4, { sim::modulation::NOISE }, -100, seed() + 1), length).antennas;
    recording scene = quiet;
    for (int antenna = 0; antenna < 4; ++antenna) {
        scene.antennas.row(antenna) += noise.row(antenna).normalized() *
                                       std::sqrt(float{ length }) * 0.04F *
                                       std::pow(1.4F, static_cast<float>(antenna));
    }
    expect_all_received(scene, { 0.7, 3 });
}

TEST_P(hardware, a_dead_or_stuck_antenna)
{
    for (const float level : { 0.0F, 0.3F }) {
        recording dead = record(scene(), length);
        dead.antennas.row(0).setConstant(level);
        EXPECT_EQ(expect_all_received(dead, allowed()).reports.back().num_sources, 3);
    }
}

TEST_P(hardware, a_duplicated_antenna)
{
    recording doubled = record(scene(), length);
    doubled.antennas.row(4) = doubled.antennas.row(1);
    EXPECT_EQ(expect_all_received(doubled, allowed()).reports.back().num_sources, 3);
}

TEST_P(hardware, a_broken_antenna_costs_no_more_than_leaving_it_out)
{
    const recording whole = record(scene(), length);
    recording rest = whole;
    rest.antennas = whole.antennas.topRows(5);
    const std::complex<float> j(0, 1);
    for (const bool swapped : { true, false }) {
        SCOPED_TRACE(swapped ? "I and Q swapped" : "all NaN");
        streams broken = whole.antennas;
        broken.row(5) = whole.antennas.row(5).conjugate() * (swapped ? j : NAN);
        const separation result = separate(broken, settings_for(whole));
        for (int source = 0; source < 3; ++source) {
            expect_received(rest, result, source, blocks(2, 14), allowed());
        }
        EXPECT_EQ(result.reports.back().num_sources, 3);
    }
}

TEST_P(hardware, iq_imbalance_is_undone)
{
    sim::scene perfect = scene();
    perfect.snr_db += 12;
    sim::scene faulty = perfect;
    for (int antenna = 0; antenna < 6; ++antenna) {
        faulty.impairments.tuners.push_back({ 0, 0.4 * antenna - 1, 0.08 - 0.03 * antenna });
    }
    expect_as_if_perfect(perfect, faulty, { 1.5 });
}

TEST_P(hardware, dc_far_above_the_signal)
{
    sim::scene faulty = scene();
    faulty.impairments.dc = 300;
    expect_as_if_perfect(scene(), faulty, allowed());
}

TEST_P(hardware, dc_that_steps_or_settles)
{
    for (const double settling : { 0, 3000 }) {
        SCOPED_TRACE(settling);
        sim::scene faulty = scene();
        faulty.impairments.dc = 2;
        faulty.impairments.dc_start = block + 700;
        faulty.impairments.dc_settling = settling;
        // While it settles it takes up a direction, as one more transmitter would.
        expect_as_if_perfect(scene(), faulty, settling > 0 ? limits{ 3, 1, 5 } : limits{ 1 });
    }
}

TEST(dc, beside_a_narrow_signal_is_no_carrier)
{
    for (std::uint64_t trial = 0; trial < 12; ++trial) {
        sim::scene description =
            sim::make_scene(3, { sim::modulation::QPSK }, 25, 12 * seed() + trial);
        description.transmitters[0].samples_per_symbol = 16;
        const recording clean = record(description, 4 * block);
        description.impairments.dc = 1.5;
        const separation result = separate(record(description, 4 * block).antennas, { 3, 1 });
        const stretch late = blocks(2, 4);
        EXPECT_GT(best_true_sinr_db(clean, result, 0, late),
                  trained_sinr_db(late.of(clean.antennas), late.of(clean.truth).row(0)) - 3)
            << trial;
    }
}

TEST(iq_imbalance, too_faint_to_correct_does_not_split_dense_qam_into_its_rails)
{
    for (std::uint64_t trial = 0; trial < 12; ++trial) {
        sim::scene description =
            over_the_air(sim::make_scene(3, { sim::modulation::QAM64 }, 28, 12 * seed() + trial));
        description.transmitters[0].samples_per_symbol = 6.8;
        description.impairments.tuners = { { 0, 0.3, 0.02 }, { 0, -0.3, 0 }, { 0, 0, -0.03 } };
        const recording scene = record(description, 4 * block);
        const separation result = separate(scene.antennas, { 3, 3 });
        const stretch late = blocks(2, 4);
        EXPECT_GT(best_match(late.of(result.outputs), late.of(scene.truth).row(0)).sinr_db, 18)
            << trial;
    }
}

TEST(unequal_gains, with_one_spare_antenna_pass_more_noise_and_the_tag_says_so)
{
    sim::scene description =
        over_the_air(sim::make_scene(2, { sim::modulation::QPSK }, 28, seed()));
    description.channel = { 1, 0.3F };
    description.impairments.tuners = { { 4 }, { -3 } };
    expect_all_received(record(description, length), { 1 });
}

TEST(broken_antenna, is_not_one_whose_noise_moves_the_converter_on_one_rail_alone)
{
    sim::scene description = sim::make_scene(2, std::vector(2, sim::modulation::QPSK), 30, seed());
    description.max_condition = 4;
    recording scene = record(description, length);
    // Until the transmitters come, each rail is at 0 or one step above it.
    const Eigen::ArrayXXcf steps =
        blocks(0, 2).of(scene.antennas).array().unaryExpr([](std::complex<float> y) {
            return std::complex(y.real() > 1 ? 0.05F : 0, y.imag() > 1 ? 0.05F : 0);
        });
    scene.antennas.leftCols(2 * block) = steps + std::complex(0.1F, 0.1F);
    scene.antennas.row(0).head(2 * block).imag().setConstant(0.1F);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int port = 0; port < 2; ++port) {
        EXPECT_GT(best_true_sinr_db(scene, result, port, blocks(10, 14)), 15);
    }
}

TEST(broken_antenna, that_has_lost_a_rail_costs_no_more_than_leaving_it_out)
{
    sim::scene description = over_the_air(
        sim::make_scene(3, { sim::modulation::QPSK, sim::modulation::QAM16 }, 22, seed()));
    description.max_condition = 4;
    const recording sound = record(description, length);
    streams antennas(4, length);
    antennas << sound.antennas,
        (sound.antennas.row(0) - sound.antennas.row(2)).real().cast<std::complex<float>>();
    const separation result = separate(antennas, { 4, 4 });
    for (int source = 0; source < 2; ++source) {
        expect_received(sound, result, source, blocks(2, 14), { 1 });
    }
    EXPECT_EQ(result.reports.back().num_sources, 2);
}

TEST(spurs, of_any_or_all_receivers_are_notched_and_never_locked)
{
    for (const int spoilt : { 1, 2 }) {
        for (const float level : { 3.0F, 0.3F, 0.05F }) {
            SCOPED_TRACE(testing::Message() << spoilt << " antennas at " << level);
            sim::scene description = over_the_air(
                sim::make_scene(2, { sim::modulation::QPSK, sim::modulation::QAM16 }, 22, seed()));
            description.max_condition = 4;
            const recording clean = record(description, length);
            streams antennas = clean.antennas;
            for (int a = 0; a < spoilt; ++a) {
                for (Eigen::Index n = 0; n < length; ++n) {
                    antennas(a, n) += std::complex<float>(
                        std::polar<double>(level, (0.3 - 1.7 * a) * static_cast<double>(n)));
                }
            }
            const separation result = separate(antennas, settings_for(clean));
            for (int source = 0; source < 2; ++source) {
                expect_received(clean, result, source, blocks(6, 14), { 1.5 });
            }
        }
    }
}

TEST(spurs, are_not_the_lines_of_fsk_where_no_antenna_is_spare)
{
    for (std::uint64_t trial = 0; trial < 12; ++trial) {
        SCOPED_TRACE(trial);
        sim::scene description = over_the_air(sim::make_scene(
            2, { sim::modulation::QAM16, sim::modulation::FSK }, 30, 12 * seed() + trial));
        description.max_condition = 4;
        description.transmitters[1].samples_per_symbol = 7.1;
        expect_all_received(record(description, 6 * block), { 1 });
    }
}

TEST(spurs, at_one_frequency_on_all_antennas_are_notched_where_no_antenna_is_spare)
{
    sim::scene description = over_the_air(
        sim::make_scene(2, { sim::modulation::QPSK, sim::modulation::QPSK }, 22, seed()));
    description.max_condition = 3;
    const recording clean = record(description, length);
    streams antennas = clean.antennas;
    for (Eigen::Index n = 0; n < length; ++n) {
        antennas.col(n).array() +=
            std::complex<float>(std::polar(0.25, 0.3 * static_cast<double>(n)));
    }
    const separation result = separate(antennas, settings_for(clean));
    for (int source = 0; source < 2; ++source) {
        expect_received(clean, result, source, blocks(6, 14), { 1.5 });
    }
}

TEST(spurs, alone_leave_every_port_idle_and_a_tone_on_the_air_does_not)
{
    sim::scene description = sim::make_scene(3, { sim::modulation::TONE }, 10, seed());
    description.transmitters[0].carrier_offset = 0.07;
    description.channel = { 1, 0.3F, -0.5F };
    EXPECT_EQ(
        separate(record(description, length).antennas, { 3, 3 }).reports.back().locked_ports(), 1);
    description.channel = { 0, 1, 0 };
    for (const placed_report& report :
         separate(record(description, length).antennas, { 3, 3 }).reports) {
        EXPECT_EQ(report.locked_ports(), 0) << report.time.begin;
    }
}

TEST_P(hardware, eight_bits_and_some_clipping)
{
    sim::scene description = scene();
    description.impairments.bits = 8;
    description.impairments.full_scale = 4;
    expect_all_received(record(description, length), allowed());
}

TEST_P(hardware, heavy_clipping_is_not_boasted_about)
{
    sim::scene description = scene();
    description.impairments.full_scale = 2;
    const recording clipped = record(description, length);
    const separation result = separate(clipped.antennas, settings_for(clipped));
    for (int port = 0; port < 3; ++port) {
        for (const placed_report& report : result.during(blocks(2, 14), scorable)) {
            EXPECT_LT(report.ports[port].sinr_db,
                      std::max(best_true_sinr_db(clipped, result, port, report.time), 6.0) + 3);
        }
    }
}

TEST_P(hardware, spare_antennas_make_up_for_clipping)
{
    sim::scene clipping = scene();
    clipping.impairments.full_scale = 3;
    expect_as_if_perfect(scene(), clipping, { 2.5 });
}

TEST_P(hardware, impulses_of_any_size)
{
    for (const double power_db : { 12, 30, 120 }) {
        SCOPED_TRACE(power_db);
        sim::scene description = scene();
        const recording clean = record(description, length);
        description.impairments.impulse_rate = 0.005;
        description.impairments.impulse_power_db = power_db;
        expect_unharmed(clean, record(description, length).antennas);
    }
}

TEST_P(hardware, samples_that_are_not_numbers)
{
    using numbers = std::numeric_limits<float>;
    const recording clean = record(scene(), length);
    streams spoilt = clean.antennas;
    spoilt(0, 0) = numbers::quiet_NaN();
    spoilt(5, 3 * block + 7) = { 0, numbers::infinity() };
    spoilt(2, 5 * block - 1) = numbers::max();
    spoilt.middleCols(7 * block + 100, 900).setZero();
    spoilt.middleCols(9 * block - 300, 700).setConstant(numbers::quiet_NaN());
    expect_unharmed(clean, spoilt);
}

TEST_P(hardware, whole_blocks_of_nothing_are_unlocked_and_forgotten)
{
    for (const float nothing : { 0.0F, std::numeric_limits<float>::quiet_NaN() }) {
        const recording clean = record(scene(), length);
        streams spoilt = clean.antennas;
        spoilt.leftCols(block).setConstant(nothing);
        spoilt.middleCols(10 * block, 2 * block).setConstant(nothing);
        const separation result = separate(spoilt, settings_for(clean));
        for (const stretch gap : { blocks(0, 1), blocks(10, 12) }) {
            for (const placed_report& report : result.during(gap, scorable)) {
                EXPECT_EQ(report.locked_ports(), 0);
                EXPECT_EQ(report.obstacle, obstacle::NO_SIGNAL);
            }
        }
        for (int source = 0; source < 3; ++source) {
            EXPECT_EQ(expect_received(clean, result, source, blocks(12, 14), allowed()),
                      best_match(blocks(2, 10).of(result.outputs),
                                 blocks(2, 10).of(clean.truth).row(source))
                          .port);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(symbols_and_pulses, hardware, testing::Bool());

} // namespace
} // namespace gr::bca::test
