// SPDX-License-Identifier: GPL-3.0-or-later
// The signal models, on one simulated transmitter in white noise.

#include "models/bounded.h"
#include "models/classifier.h"
#include "models/constant_envelope.h"
#include "models/cyclic_prefix.h"
#include "models/decision_loop.h"
#include "models/linear_modulation.h"
#include "models/recognition.h"
#include "models/varying_power.h"
#include "support/recording.h"
#include "support/seed.h"

#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using sim::modulation;

constexpr Index length = 8192;

struct reception {
    reception(const sim::transmitter& source, double snr_db, Index samples = length)
        : scene(sim::make_scene(1, {}, snr_db, seed()))
    {
        scene.transmitters = { source };
        scene.channel = { 1 };
        const recording heard = record(scene, samples);
        z = heard.antennas.transpose();
        sent = heard.truth.transpose();
    }

    sim::scene scene;
    waveform z;
    waveform sent;
};

sim::transmitter shaped(modulation kind, double period = 3.7, double rolloff = 0.35)
{
    return { kind, 0, period, rolloff, 0.013 };
}

double decibels(double ratio) { return 10 * std::log10(ratio); }

//! The share of a's power that no multiple of b explains.
double unexplained(const waveform_view& a, const waveform_view& b)
{
    return 1 - std::norm(inner(a, b)) / (energy(a) * energy(b));
}

const constellation& named(const std::string& name)
{
    return *std::find_if(constellations().begin(), constellations().end(),
                         [&](const constellation& one) { return one.name() == name; });
}

bool holds(const constellation& points, sample point)
{
    return std::any_of(points.points().begin(), points.points().end(),
                       [&](sample one) { return std::abs(one - point) < 1e-3; });
}

TEST(constellation, is_the_simulators_and_has_its_symmetry)
{
    for (const constellation& points : constellations()) {
        SCOPED_TRACE(points.name());
        const std::vector<sample> sent =
            sim::constellation(sim::modulation_from_name(points.name()));
        EXPECT_EQ(points.points().size(), sent.size());
        const sample turn(std::polar(1.0, two_pi / points.symmetry()));
        for (const sample point : sent) {
            EXPECT_TRUE(holds(points, point) && holds(points, point * turn)) << point;
        }
        // The harmonic's line turns with the carrier, that many times as fast.
        const waveform all = waveform::Map(sent.data(), static_cast<Index>(sent.size()));
        EXPECT_NEAR(std::arg(points.carrier_harmonic(all * std::polar(1.0F, 0.1F)).sum()),
                    0.1 * points.harmonic(), 0.02);
    }
}

TEST(constellation, square_qam_has_the_textbooks_distance_and_kurtosis)
{
    for (const int size : { 16, 64, 256 }) {
        const constellation& points = named(std::to_string(size) + "qam");
        EXPECT_NEAR(points.least_distance(), std::sqrt(6.0 / (size - 1)), 1e-5);
        EXPECT_NEAR(points.kurtosis(), -0.6 * (size + 1) / (size - 1), 1e-5);
        EXPECT_TRUE(points.decision_points().separable);
    }
    EXPECT_FALSE(named("32qam").decision_points().separable);
}

TEST(constellation, is_missed_by_a_sum_but_not_by_its_own_symbols_without_noise)
{
    const waveform own = reception({ modulation::QAM16 }, 200).sent;
    EXPECT_FALSE(named("16qam").is_missed_by(own * 1.0001F));
    const waveform simple = reception({ modulation::QPSK }, 200).sent;
    EXPECT_TRUE(named("16qam").is_missed_by(0.85F * simple + 0.53F * simple.reverse()));
}

TEST(pulse_shape, is_orthonormal_to_its_shifts_by_whole_symbols)
{
    const waveform symbols = reception({ modulation::QAM16 }, 100, 500).sent;
    for (const auto& [period, rolloff] :
         { std::pair(2.0, 0.2), std::pair(3.71, 0.35), std::pair(11.3, 1.0),
           std::pair(8.0, pulse_shape::rectangular) }) {
        const pulse_shape pulse(period, rolloff, 1e-5);
        const kernels::symbol_times peaks{ 0.5, period, symbols.size() };
        const waveform z = pulse.modulate(symbols, peaks, static_cast<Index>(500 * period));
        EXPECT_NEAR(z.abs2().mean(), symbols.abs2().mean(), 0.01) << period;
        const waveform error = pulse.match(z, peaks) - symbols;
        EXPECT_LT(decibels(error.segment(30, 440).abs2().mean()), -45) << period;
    }
}

TEST(oscillator, converges_on_a_steady_phase)
{
    const oscillator truth{ 0, 0.3, 0.011 };
    oscillator found{ 0, 0, 0.01 };
    for (const double middle : { 500, 1500, 2500 }) {
        found = found.corrected(middle, 1000, truth.at(middle) - found.at(middle),
                                truth.rate - found.rate);
        EXPECT_NEAR(found.at(middle + 1000), truth.at(middle + 1000), 1e-9);
    }
}

TEST(decision_loop, pulls_in_and_follows_a_turning_carrier)
{
    const reception air({ modulation::QAM16 }, 25);
    const double variance = std::pow(10, -2.5);
    const decisions decided = decide(named("16qam"), rotated(air.z, std::polar(2.0, 0.15), 3e-4),
                                     {}, { variance, 2, 32, 8 });
    EXPECT_LT((decided.expected - air.sent).abs().maxCoeff(), 0.1);
    EXPECT_EQ(decided.sums.count, length - 16);
    EXPECT_NEAR(decibels(decided.sums.error / decided.sums.count), -25, 0.7);
}

TEST(classifier, finds_each_constellation_and_its_carrier_at_any_gain)
{
    for (const constellation& points : constellations()) {
        sim::transmitter source{ sim::modulation_from_name(points.name()) };
        source.carrier_offset = 0.003;
        const modem_state found = classify_symbols(reception(source, 35).z * 40.0F, 0);
        ASSERT_EQ(found.points, &points) << points.name();
        EXPECT_NEAR(found.carrier.rate, two_pi * 0.003, 2e-5) << points.name();
    }
    EXPECT_LT(classify_symbols(reception({ modulation::NOISE }, 35).z, 0).likelihood, 0.02);
}

TEST(clock_search, finds_the_rate_and_the_carrier)
{
    for (const double period : { 1.6, 3.7, 12.0 }) {
        for (const modulation kind : { modulation::QAM16, modulation::OQPSK }) {
            const clock_search search(reception(shaped(kind, period), 20).z);
            std::vector<symbol_clock> clocks = search.clocks();
            if (kind == modulation::OQPSK) {
                const improper_clock found = search.clock_of_square().value();
                EXPECT_TRUE(found.staggered);
                clocks = { found.clock };
            }
            ASSERT_FALSE(clocks.empty()) << period;
            EXPECT_NEAR(clocks[0].rate, 1 / period, 0.2 / length);
            EXPECT_NEAR(clocks[0].carrier / two_pi, 0.013, 0.03 / period);
        }
    }
    EXPECT_TRUE(clock_search(reception({ modulation::NOISE }, 20).z).clocks().empty());
}

TEST(clock_search, finds_both_rates_in_a_mixture)
{
    const waveform z = reception(shaped(modulation::QPSK, 3.1), 20, 4 * length).z +
                       reception(shaped(modulation::PSK8, 4.3), 20, 4 * length).sent;
    const auto clocks = clock_search(z).clocks();
    ASSERT_GE(clocks.size(), 2U);
    EXPECT_NEAR(std::max(clocks[0].rate, clocks[1].rate), 1 / 3.1, 1e-4);
    EXPECT_NEAR(std::min(clocks[0].rate, clocks[1].rate), 1 / 4.3, 1e-4);
}

class recognition : public testing::TestWithParam<modulation>
{
};

TEST_P(recognition, names_the_modulation_and_rebuilds_the_signal_then_and_later)
{
    constexpr double snr_db = 25;
    const reception air(shaped(GetParam(), 3.7, 0.25), snr_db, 2 * length);
    cleaned_signal cleaned = recognise(3.0F * air.z.head(length), 0);
    for (const Index start : { Index{ 0 }, length }) {
        SCOPED_TRACE(start);
        cleaned = start == 0 ? cleaned : cleaned.model->clean(3.0F * air.z.tail(length), start);
        ASSERT_EQ(cleaned.model->name(), sim::modulation_names()[static_cast<int>(GetParam())]);
        EXPECT_TRUE(cleaned.reliable);
        EXPECT_NEAR(cleaned.gain, 3, 0.1);
        EXPECT_NEAR(decibels(cleaned.inverse_sinr), -snr_db, 0.5);
        const Index inside = length - 2 * cleaned.margin;
        EXPECT_LT(decibels(unexplained(cleaned.reference.segment(cleaned.margin, inside),
                                       air.sent.segment(start + cleaned.margin, inside))),
                  -snr_db - 8);
    }
}

INSTANTIATE_TEST_SUITE_P(all,
                         recognition,
                         testing::Values(modulation::BPSK,
                                         modulation::QPSK,
                                         modulation::PSK8,
                                         modulation::OQPSK,
                                         modulation::PI4QPSK,
                                         modulation::QAM16,
                                         modulation::QAM64,
                                         modulation::APSK16),
                         [](const auto& test) {
                             return sim::modulation_names()[static_cast<int>(test.param)];
                         });

TEST(families, signals_without_a_constellation_get_theirs_and_noise_gets_no_trust)
{
    EXPECT_EQ(recognise(reception(shaped(modulation::FM, 8), 25).z, 0).model->name(),
              "constant envelope");
    EXPECT_EQ(recognise(reception({ modulation::UNIFORM }, 50).z, 0).model->name(), "bounded");
    const cleaned_signal noise = recognise(reception({ modulation::NOISE }, 25).z, 0);
    EXPECT_FALSE(noise.reliable);
    EXPECT_GT(noise.misfit, 0.99);
}

TEST(families, a_challenger_needs_evidence_and_a_clearly_better_fit)
{
    const auto fit = [](double misfit, double evidence) {
        model_fit result{ constant_envelope() };
        result.misfit = misfit;
        result.evidence = evidence;
        return result;
    };
    EXPECT_TRUE(is_better(fit(0.05, 100), fit(0.1, 100)));
    EXPECT_FALSE(is_better(fit(0.099, 100), fit(0.1, 100)));
    EXPECT_FALSE(is_better(fit(0.05, 1), fit(0.1, 100)));
}

TEST(linear_modulation, gives_the_symbols_sent_with_the_matched_filters_gain_even_after_a_slip)
{
    constexpr double period = 3.7;
    const reception air(shaped(modulation::QAM16, period), 20, 2 * length);
    const cleaned_signal fitted =
        fit_linear_modulation(air.z.head(length), 0, symbol_clock{ 1 / period, two_pi * 0.013 });
    const auto& model = dynamic_cast<const linear_modulation&>(*fitted.model);
    EXPECT_NEAR(model.state().pulse->rolloff(), 0.35, 0.03);
    const auto sent = sim::sent_symbols(air.scene, 0, 2 * length);
    for (const Index lost : { 0, 13 }) {
        const demodulation received = model.receive(air.z.tail(length), length - lost);
        const Index count = received.symbols.size() - 40;
        const double first = length + received.peaks.first;
        const auto number = std::lround((first - sent[0].time) / period);
        EXPECT_NEAR(sent[number].time, first, 0.1) << lost;
        const waveform wanted =
            waveform::NullaryExpr(count, [&](Index n) { return sent[number + 20 + n].value; });
        EXPECT_NEAR(-decibels(unexplained(received.symbols.segment(20, count), wanted)),
                    20 + decibels(period), 0.7)
            << lost;
    }
}

TEST(linear_modulation, bpsk_is_reliable_with_few_errors_and_not_as_one_rail_of_another_signal)
{
    const auto is_reliable = [](const waveform& z) {
        modem_state state;
        state.points = &named("bpsk");
        state.upright = true;
        state.variance = 0.3;
        return demodulate(z, 0, state).cleaned.reliable;
    };
    EXPECT_TRUE(is_reliable(reception({ modulation::BPSK }, 5).z));  // 0.6 % of errors
    EXPECT_FALSE(is_reliable(reception({ modulation::BPSK }, 0).z)); // 8 %
    const waveform rail = reception({ modulation::BPSK }, 30).z;
    EXPECT_FALSE(is_reliable(rail + sample(0, 0.6F) * rail.reverse()));
}

TEST(linear_modulation, is_fitted_across_a_dropout_without_harm)
{
    waveform z = waveform::Zero(8192);
    z.head(1024).setRandom();
    EXPECT_FALSE(fit_linear_modulation(z, 0, symbol_clock{ 0.3, 0 }).reliable);
}

TEST(constant_envelope, measures_the_noise_and_its_reference_is_not_drawn_to_it)
{
    for (const double snr_db : { 5, 15, 30 }) {
        SCOPED_TRACE(snr_db);
        const reception air(shaped(modulation::GMSK, 5), snr_db, 4 * length);
        const cleaned_signal cleaned = constant_envelope()->clean(air.z, 0);
        EXPECT_NEAR(decibels(cleaned.inverse_sinr), -snr_db, 0.5);
        EXPECT_EQ(cleaned.reliable, snr_db > 10);
        // Against the samples, whose correlation with the noise is its whole energy.
        const waveform noise = air.z - air.sent;
        const double chance = 5 * std::sqrt(energy(noise));
        EXPECT_LT(std::abs(inner(cleaned.reference, noise)), chance);
    }
}

TEST(bounded, the_subgradient_is_the_ranges_derivative)
{
    const waveform z = reception({ modulation::UNIFORM }, 100).z;
    range_gradient extremes;
    measure_ranges(z, 1, extremes);
    EXPECT_NEAR(extremes.ranges[0], z.real().maxCoeff() - z.real().minCoeff(), 1e-5);
    EXPECT_NEAR(extremes.ranges[1], z.imag().maxCoeff() - z.imag().minCoeff(), 1e-5);
    // The range is homogeneous, so Euler's theorem holds.
    range_gradient box;
    measure_ranges(z, 0.8, box);
    EXPECT_LT(box.ranges[0], extremes.ranges[0]);
    EXPECT_NEAR(inner(z, box.subgradient).real() / length, box.ranges[0] + box.ranges[1], 1e-3);
}

TEST(bounded, noise_calls_for_thicker_faces)
{
    EXPECT_GT(best_alpha(reception({ modulation::UNIFORM }, 60).z),
              best_alpha(reception({ modulation::UNIFORM }, 10).z));
}

TEST(varying_power, is_what_speech_and_keying_have_and_their_pauses_show_the_noise)
{
    for (const modulation kind : { modulation::AM, modulation::SSB, modulation::OOK }) {
        const reception air(shaped(kind, kind == modulation::OOK ? 30 : 4), 25, 16 * length);
        if (kind != modulation::AM) { // whose carrier never pauses
            EXPECT_TRUE(has_varying_power(air.z)) << static_cast<int>(kind);
            EXPECT_NEAR(decibels(power_in_pauses(air.z)), -25, 2) << static_cast<int>(kind);
        }
        if (kind != modulation::SSB) {
            EXPECT_NEAR(decibels(power_in_quadrature(air.z)), -25, 0.5) << static_cast<int>(kind);
        }
    }
    for (const modulation kind : { modulation::NOISE, modulation::QAM16, modulation::OFDM }) {
        EXPECT_FALSE(has_varying_power(reception(shaped(kind), 25).z)) << static_cast<int>(kind);
    }
}

TEST(varying_power, tilings_are_linear_and_gather_a_tone_in_few_cells)
{
    waveforms signals(length, 2);
    signals.col(0) = reception(shaped(modulation::TONE), 40).z;
    signals.col(1) = signals.col(0) * sample(0, 2);
    EXPECT_TRUE((tile_in_time(signals).values == signals).all());
    const auto [values, cell, weights] = tile_in_time_and_frequency(signals);
    EXPECT_TRUE(values.col(1).isApprox(values.col(0) * sample(0, 2)));
    const Eigen::ArrayXf energies =
        values.col(0).abs2().reshaped(cell, values.rows() / cell).colwise().sum();
    EXPECT_LT((energies > 0.1F * energies.mean()).count(), energies.size() / 8);
}

TEST(cyclic_prefix, repeats_at_the_transforms_length_and_cancels_there)
{
    sim::transmitter source = shaped(modulation::OFDM, 1);
    source.ofdm = { 128, 100, 32 };
    const reception air(source, 30, 4 * length);
    EXPECT_EQ(find_prefix_lag(air.z), 128);
    const Eigen::ArrayXf powers = prefix_differences(air.z, 0, 128).abs2();
    EXPECT_NEAR(static_cast<double>((powers < 0.01F).count()) / powers.size(), 32.0 / 160, 0.02);
    for (const modulation kind : { modulation::NOISE, modulation::QPSK, modulation::TONE }) {
        EXPECT_EQ(find_prefix_lag(reception(shaped(kind), 30).z), 0) << static_cast<int>(kind);
    }
}

} // namespace
} // namespace gr::bca::test
