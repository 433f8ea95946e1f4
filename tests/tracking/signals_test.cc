// SPDX-License-Identifier: GPL-3.0-or-later
// Still scenes: every kind of signal, at the limits of noise and strength.

#include "tracking/trial.h"

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Eigen::Index length = 8 * block;
constexpr limits shaped_limits{ 1 };

double tilt_degrees(std::complex<double> gain)
{
    return std::abs(std::remainder(std::arg(gain), M_PI_2)) * 180 / M_PI;
}

class constellations : public testing::TestWithParam<modulation>
{
protected:
    static sim::scene scene(int antennas, double snr_db)
    {
        sim::scene description =
            sim::make_scene(antennas, { GetParam(), GetParam(), modulation::QPSK }, snr_db, seed());
        description.max_condition = 4;
        return description;
    }
};

TEST_P(constellations, reach_the_trained_receiver)
{
    expect_all_received(record(scene(5, 32), length));
}

TEST_P(constellations, have_true_tags_with_carrier_offsets_and_no_spare_antenna)
{
    sim::scene description = scene(3, 36);
    description.transmitters[0].carrier_offset = 0.011;
    description.transmitters[1].carrier_offset = -0.00007;
    expect_all_received(record(description, length));
}

TEST_P(constellations, separate_when_pulse_shaped_with_no_spare_antenna)
{
    expect_all_received(record(over_the_air(scene(3, 25)), length), shaped_limits);
}

INSTANTIATE_TEST_SUITE_P(all,
                         constellations,
                         testing::Values(modulation::BPSK,
                                         modulation::QPSK,
                                         modulation::PSK8,
                                         modulation::QAM16,
                                         modulation::QAM32,
                                         modulation::QAM64,
                                         modulation::QAM128,
                                         modulation::QAM256,
                                         modulation::APSK16,
                                         modulation::APSK32),
                         name_of_modulation);

TEST(signals, square_qam_stands_upright)
{
    const recording scene = record(mixed_scene(6, 22), length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 4; ++source) {
        const int port = expect_received(scene, result, source, blocks(0, 8));
        EXPECT_LT(tilt_degrees(gain(scene, result, source, port, blocks(0, 8))), 1);
    }
}

TEST(signals, qam_too_noisy_to_recognise_stands_upright_too)
{
    sim::scene description = sim::make_scene(4, std::vector(2, modulation::QAM256), 15, seed());
    description.max_condition = 3;
    const recording scene = record(description, length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 2; ++source) {
        const int port = expect_received(scene, result, source, blocks(2, 8));
        EXPECT_LT(tilt_degrees(gain(scene, result, source, port, blocks(2, 8))), 2);
    }
}

TEST(signals, constant_envelopes_separate_at_any_rate)
{
    for (const int antennas : { 3, 5 }) {
        sim::scene description = over_the_air(sim::make_scene(
            antennas, { modulation::GMSK, modulation::FSK, modulation::GMSK }, 25, seed()));
        description.transmitters[1].samples_per_symbol = 8;
        description.transmitters[2].samples_per_symbol = 20;
        expect_all_received(record(description, length), shaped_limits);
    }
}

TEST(signals, pulses_at_under_two_samples_a_symbol)
{
    sim::scene description =
        over_the_air(sim::make_scene(4, std::vector(2, modulation::QPSK), 20, seed()));
    description.transmitters[0].samples_per_symbol = 1.7;
    description.transmitters[1].samples_per_symbol = 1.88;
    expect_all_received(record(description, length), shaped_limits);
}

TEST(signals, narrow_signals_separate)
{
    sim::scene description =
        over_the_air(sim::make_scene(4, { modulation::QPSK, modulation::QAM16 }, 12, seed()));
    description.transmitters[0].samples_per_symbol = 23.7;
    description.transmitters[1].samples_per_symbol = 16;
    expect_all_received(record(description, 2 * length), shaped_limits);
}

TEST(signals, a_tone_an_fm_carrier_or_a_jammer_is_nulled)
{
    for (const modulation kind : { modulation::TONE, modulation::FM, modulation::NOISE }) {
        SCOPED_TRACE(static_cast<int>(kind));
        sim::scene description = mixed_scene(5, 22);
        description.transmitters[3] = { kind, 20, kind == modulation::FM ? 10.0 : 1.0, 0.35, 0.07 };
        expect_all_received(record(description, length), {}, 3);
    }
}

TEST(signals, a_lone_8psk_signal_that_fills_its_channel_is_one_transmitter)
{
    sim::scene description = sim::make_scene(5, { modulation::PSK8 }, 30, seed());
    description.transmitters[0].samples_per_symbol = 1.4;
    for (const placed_report& report : expect_all_received(record(description, length)).reports) {
        EXPECT_EQ(report.num_sources, 1);
    }
}

//! Two of a kind that fills no box.
sim::scene unbounded_pair(modulation kind,
                          int antennas,
                          double period,
                          std::pair<double, double> carriers = { 0.004, -0.007 })
{
    sim::scene description = sim::make_scene(antennas, std::vector(2, kind), 20, seed());
    description.max_condition = 4;
    description.transmitters[0].samples_per_symbol = period;
    description.transmitters[1].samples_per_symbol = period > 1 ? 1.125 * period : 1;
    description.transmitters[0].carrier_offset = carriers.first;
    description.transmitters[1].carrier_offset = carriers.second;
    description.transmitters[1].ofdm = { 128, 100, 32 };
    return description;
}

void expect_pair_received(const recording& scene)
{
    const separation result = separate(scene.antennas, settings_for(scene));
    for (int source = 0; source < 2; ++source) {
        const auto truth = blocks(8, 24).of(scene.truth).row(source);
        const match found = best_match(blocks(8, 24).of(result.outputs), truth);
        EXPECT_GT(found.sinr_db, trained_sinr_db(blocks(8, 24).of(scene.antennas), truth) - 2);
        expect_true_tags(scene, result, source, found.port, blocks(8, 24), { 0, 2, 8 });
    }
}

void expect_pair_received(const sim::scene& description)
{
    expect_pair_received(record(description, 24 * block));
}

//! Changes what one transmitter of a still, flat scene sends.
void send_instead(recording& scene, int source, const Eigen::RowVectorXcf& signal)
{
    scene.antennas +=
        scene.channel.col(source).cast<std::complex<float>>() * (signal - scene.truth.row(source));
    scene.truth.row(source) = signal;
}

TEST(signals, two_ofdm_signals_are_separated_and_locked)
{
    for (const int antennas : { 2, 3 }) {
        SCOPED_TRACE(antennas);
        expect_pair_received(unbounded_pair(modulation::OFDM, antennas, 1));
    }
}

TEST(signals, two_voices_or_two_keyed_carriers_are_separated_and_truly_tagged)
{
    for (const auto& [kind, period] : { std::pair(modulation::SSB, 3), std::pair(modulation::AM, 3),
                                        std::pair(modulation::OOK, 8) }) {
        for (const int antennas : { 2, 3 }) {
            SCOPED_TRACE(testing::Message() << static_cast<int>(kind) << " on " << antennas);
            expect_pair_received(unbounded_pair(kind, antennas, period));
        }
    }
}

//! The mean over short stretches, in dB, of the better port's SINR through a filter of these lags.
//! Pauses do not count.
double mean_sinr_db(
    const recording& scene, const separation& result, int source, Eigen::Index each, int lags)
{
    double sum = 0;
    int count = 0;
    for (Eigen::Index at = 8 * block; at + each <= scene.truth.cols(); at += each) {
        const stretch time{ at, at + each };
        if (time.of(scene.truth).row(source).cwiseAbs2().mean() < 0.01) {
            continue;
        }
        ++count;
        const auto sinr_db = [&](int port) {
            return filtered_sinr_db(time.of(result.outputs).row(port),
                                    time.of(scene.truth).row(source), -lags, lags);
        };
        sum += std::max(sinr_db(0), sinr_db(1));
    }
    return sum / count;
}

TEST(signals, two_without_a_model_are_separated_through_an_echo)
{
    for (const auto& [kind, period] :
         { std::pair(modulation::OFDM, 1), std::pair(modulation::SSB, 3) }) {
        SCOPED_TRACE(static_cast<int>(kind));
        sim::scene description = unbounded_pair(kind, 4, period);
        description.snr_db = 30;
        description.echoes = { { 2, -12 } };
        // Pauses and echoes are both random, and flat weights leave about 18 dB.
        constexpr int trials = 4;
        double sum = 0;
        for (int trial = 0; trial < trials; ++trial) {
            description.seed = trials * seed() + trial;
            const recording scene = record(description, 16 * block);
            const separation result = separate(scene.antennas, settings_for(scene));
            sum += mean_sinr_db(scene, result, 0, 4 * block, 12) +
                   mean_sinr_db(scene, result, 1, 4 * block, 12);
        }
        EXPECT_GT(sum / (2 * trials), 24);
    }
}

TEST(signals, two_without_a_model_are_followed_at_walking_speed)
{
    for (const auto& [kind, period] :
         { std::pair(modulation::OFDM, 1), std::pair(modulation::OOK, 8) }) {
        SCOPED_TRACE(static_cast<int>(kind));
        sim::scene description = unbounded_pair(kind, 4, period);
        description.snr_db = 25;
        description.doppler = 1.5e-5;
        const recording scene = record(description, 24 * block);
        const separation result = separate(scene.antennas, settings_for(scene));
        EXPECT_GT(mean_sinr_db(scene, result, 0, 256, 0), 23);
        EXPECT_GT(mean_sinr_db(scene, result, 1, 256, 0), 23);
    }
}

TEST(signals, two_am_stations_are_followed_by_their_carriers)
{
    sim::scene description = unbounded_pair(modulation::AM, 4, 3);
    description.snr_db = 30;
    description.doppler = 2e-5;
    const recording scene = record(description, 24 * block);
    const separation result = separate(scene.antennas, settings_for(scene));
    EXPECT_EQ(result.reports.back().num_sources, 2);
    for (int source = 0; source < 2; ++source) {
        EXPECT_GT(mean_sinr_db(scene, result, source, 128, 0), 27);
    }
}

TEST(signals, am_stations_whose_carriers_are_slow_and_close_or_mirror_each_other)
{
    expect_pair_received(unbounded_pair(modulation::AM, 2, 3, { 4.6e-4, 7.6e-4 }));
    expect_pair_received(unbounded_pair(modulation::AM, 2, 3, { -1.9e-3, 1.85e-3 }));
}

TEST(signals, am_beside_fm_that_pauses_near_its_carrier)
{
    sim::scene description = unbounded_pair(modulation::AM, 3, 3, { 1.1e-3, 0 });
    description.snr_db = 25;
    recording scene = record(description, 24 * block);
    const Eigen::ArrayXf envelope = scene.truth.row(1).cwiseAbs().transpose();
    const Eigen::ArrayXf speech = envelope - envelope.mean();
    Eigen::RowVectorXcf fm(speech.size());
    double phase = 0;
    for (Eigen::Index n = 0; n < fm.size(); ++n) {
        phase += 2 * M_PI * (1.3e-3 + 0.1 * speech(n));
        fm(n) = std::polar(1.0, phase);
    }
    send_instead(scene, 1, fm);
    expect_pair_received(scene);
}

TEST(signals, am_that_one_antenna_hears_best_is_no_spur_when_it_falls_silent)
{
    constexpr double carrier = 0.004;
    sim::scene description = unbounded_pair(modulation::AM, 2, 3, { carrier, -0.007 });
    description.channel = { 1, 0.7F, 0.05F, 1 };
    recording scene = record(description, 24 * block);
    Eigen::RowVectorXcf am = scene.truth.row(0);
    const Eigen::RowVectorXcf turns =
        (Eigen::ArrayXd::LinSpaced(am.size(), 0, static_cast<double>(am.size() - 1)) *
         std::complex<double>(0, 2 * M_PI * carrier))
            .exp()
            .cast<std::complex<float>>()
            .transpose();
    am.tail(14 * block) = turns.tail(14 * block) * (turns.dot(am) / static_cast<float>(am.size()));
    send_instead(scene, 0, am);
    expect_pair_received(scene);
}

TEST(signals, qam_under_stronger_ofdm)
{
    sim::scene description =
        over_the_air(sim::make_scene(2, { modulation::QAM16, modulation::OFDM }, 25, seed()));
    description.max_condition = 4;
    description.transmitters[1].power_db = 10;
    expect_all_received(record(description, length), shaped_limits, 1);
}

TEST(signals, thirty_db_of_near_far_spread)
{
    sim::scene description = mixed_scene(6, 15);
    for (int source = 0; source < 4; ++source) {
        description.transmitters[source].power_db = 10 * source;
    }
    expect_all_received(record(description, length));
}

TEST(signals, a_transmitter_70_db_below_a_jammer)
{
    sim::scene description =
        sim::make_scene(3, { modulation::QPSK, modulation::NOISE }, 20, seed());
    description.transmitters[1].power_db = 70;
    description.max_condition = 4;
    expect_all_received(record(description, length), {}, 1);
}

TEST(signals, a_weak_pulse_shaped_signal_beside_strong_ones)
{
    sim::scene description = over_the_air(
        sim::make_scene(5, { modulation::QAM16, modulation::QPSK, modulation::QPSK }, 12, seed()));
    description.transmitters[1].power_db = 30;
    description.transmitters[2].power_db = 15;
    expect_all_received(record(description, length), shaped_limits, 1);
}

TEST(signals, low_snr)
{
    sim::scene description = sim::make_scene(6, std::vector(3, modulation::QPSK), 1, seed());
    description.max_condition = 3;
    expect_all_received(record(description, length));
}

TEST(signals, weak_transmitters_on_poor_channels)
{
    // Their best rows are far from orthogonal, and the last direction barely tops the noise.
    int missed = 0;
    for (std::uint64_t trial = 0; trial < 20; ++trial) {
        sim::scene description =
            sim::make_scene(5, std::vector(4, modulation::QPSK), 3, 20 * seed() + trial);
        description.max_condition = 12;
        const recording scene = record(description, 6 * block);
        const separation result = separate(scene.antennas, settings_for(scene));
        for (int source = 0; source < 4; ++source) {
            const stretch late = blocks(2, 6);
            const double oracle = oracle_sinr_db(scene, source);
            missed +=
                oracle > 1 && best_match(late.of(result.outputs), late.of(scene.truth).row(source))
                                      .sinr_db < oracle - 1
                    ? 1
                    : 0;
        }
    }
    EXPECT_LE(missed, 4);
}

TEST(signals, no_noise_at_all)
{
    const recording scene = record(mixed_scene(6, 200), length);
    const separation result = separate(scene.antennas, settings_for(scene));
    for (const placed_report& report : result.reports) {
        EXPECT_EQ(report.locked_ports(), 4) << report.time.begin;
    }
    for (int port = 0; port < 4; ++port) {
        EXPECT_GT(best_true_sinr_db(scene, result, port, blocks(7, 8)), 60);
    }
}

TEST(signals, without_noise_the_error_of_a_pulse_is_no_transmitter)
{
    for (std::uint64_t trial = 0; trial < 8; ++trial) {
        sim::scene description = sim::make_scene(3, { modulation::QAM16 }, 200, 8 * seed() + trial);
        description.transmitters[0].samples_per_symbol = 3.2;
        for (const placed_report& report :
             separate(record(description, length).antennas, { 3, 3 }).reports) {
            EXPECT_EQ(report.num_sources, 1) << trial;
        }
    }
}

TEST(signals, correlated_symbols)
{
    sim::scene description = mixed_scene(6, 25);
    description.correlation = 0.7;
    expect_all_received(record(description, length));
}

TEST(signals, one_short_block_is_enough)
{
    constexpr int samples = 200;
    for (std::uint64_t trial = 0; trial < 10; ++trial) {
        std::vector kinds(4, modulation::QPSK);
        kinds.resize(8, modulation::QAM16);
        const recording scene =
            record(sim::make_scene(16, kinds, 21, 10 * seed() + trial), samples);
        separator_settings settings = settings_for(scene);
        settings.block_length = samples;
        const separation result = separate(scene.antennas, settings);
        for (int source = 0; source < 8; ++source) {
            EXPECT_GT(best_match(result.outputs, scene.truth.row(source)).sinr_db,
                      oracle_sinr_db(scene, source) - 1);
        }
    }
}

TEST(signals, none_is_taken_for_noise_in_short_blocks)
{
    for (std::uint64_t trial = 0; trial < 10; ++trial) {
        sim::scene description = mixed_scene(4, 30);
        description.seed = 10 * seed() + trial;
        description.max_condition = 3;
        const recording scene = record(description, block);
        separator_settings settings = settings_for(scene);
        settings.block_length = 128;
        const separation result = separate(scene.antennas, settings);
        EXPECT_EQ(result.reports.back().locked_ports(), 4) << trial;
    }
}

TEST(signals, sizes_from_one_antenna_to_the_most)
{
    for (const auto& [antennas, sources] :
         { std::pair(1, 1), std::pair(2, 1), std::pair(8, 8), std::pair(max_inputs, 24) }) {
        SCOPED_TRACE(antennas);
        sim::scene description =
            sim::make_scene(antennas, std::vector(sources, modulation::QAM16), 28, seed());
        description.max_condition = 15;
        expect_all_received(record(description, 4 * block));
    }
}

} // namespace
} // namespace gr::bca::test
