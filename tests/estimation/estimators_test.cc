// SPDX-License-Identifier: GPL-3.0-or-later
// Each estimator against a closed form, or against samples whose truth is known.

#include "estimation/carriers.h"
#include "estimation/change_point.h"
#include "estimation/clipping.h"
#include "estimation/dependence.h"
#include "estimation/factor_analysis.h"
#include "estimation/impulses.h"
#include "estimation/joint_diagonalisation.h"
#include "estimation/leak_regression.h"
#include "estimation/linear_algebra.h"
#include "estimation/parallel.h"
#include "estimation/running_minimum.h"
#include "estimation/significance.h"
#include "estimation/smoothing.h"
#include "estimation/spectrum.h"
#include "estimation/subspace.h"
#include "estimation/work.h"
#include "helpers.h"

#include <numeric>

namespace gr::bca::test {
namespace {

constexpr int length = 2048;

waveforms noise(int signals, unsigned draw = 0, int samples = length)
{
    return gaussians(samples, signals, draw).cast<sample>();
}

//! A row for each signal.
matrix rows_of(const waveforms& signals) { return signals.matrix().transpose().cast<complex>(); }

waveform tone(complex amplitude, double frequency, int samples = length)
{
    return waveform::NullaryExpr(samples, [=](Index n) {
        return sample(amplitude * std::polar(1.0, frequency * static_cast<double>(n)));
    });
}

TEST(waveform, sums_and_combinations_are_matrix_products)
{
    const waveforms a = noise(3);
    const waveforms b = noise(2, 1);
    EXPECT_LT(relative_error(cross_sum(a, b) / length, mean_product(rows_of(a), rows_of(b))), 1e-4);
    EXPECT_LT(relative_error(gram(a) / length, mean_product(rows_of(a), rows_of(a))), 1e-5);
    EXPECT_EQ(gram(a), gram(a).adjoint());
    EXPECT_LT(std::abs(inner(a.col(2), b.col(1)) - cross_sum(a, b)(2, 1)), 1e-2);
    EXPECT_NEAR(energy(a.col(1)), rows_of(a).row(1).squaredNorm(), 1e-2);

    const matrix weights = gaussians(2, 3, 2);
    const column_vector offsets = gaussians(2, 1, 3);
    const matrix product = times(weights, rows_of(a));
    EXPECT_LT(relative_error(rows_of(combine(weights, a)), product), 1e-6);
    EXPECT_LT(relative_error(rows_of(combine(weights, a, offsets)), product.colwise() + offsets),
              1e-6);
}

TEST(waveform, delays_run_from_the_newest_to_the_oldest)
{
    const waveforms signals = noise(2);
    const signal_set lagged = signal_set(signals).part(10, 50).delays(-1, 2);
    ASSERT_EQ(lagged.size(), 8);
    for (Index row = 0; row < lagged.size(); ++row) {
        EXPECT_TRUE((lagged[row] == signals.col(row % 2).segment(11 - row / 2, 50)).all()) << row;
    }
}

TEST(waveform, padding_and_a_weight_of_zero_count_as_no_samples)
{
    waveforms signals = padded(noise(2, 0, 10), 3);
    EXPECT_EQ(signals.rows(), 16);
    EXPECT_TRUE((signals.middleRows(3, 10) == noise(2, 0, 10)).all());
    weigh(signals, Eigen::ArrayXf::LinSpaced(16, -5, 10));
    EXPECT_EQ(count_samples(signals.col(1)), 9);
    EXPECT_EQ(signals(7, 1), 2.0F * noise(2, 0, 10)(4, 1));
}

TEST(waveform, rotating_a_tone_adds_the_frequencies)
{
    EXPECT_TRUE(rotated(tone(2, 0.3), { 0, 1 }, -0.7).isApprox(tone({ 0, 2 }, -0.4), 1e-5F));
}

TEST(waveform, a_tukey_window_is_symmetric_and_loses_half_of_its_ramps)
{
    const Eigen::ArrayXf window = tukey_window(200, 0.25);
    EXPECT_TRUE(window.isApprox(window.reverse()));
    EXPECT_TRUE(window.segment(50, 100).isOnes());
    EXPECT_NEAR(window.sum(), 150, 1e-3);
    EXPECT_LT(window(0), 0.01);
}

TEST(waveform, the_correlation_length_is_the_sum_of_the_products_autocorrelation)
{
    constexpr int samples = 1 << 15;
    constexpr double width = 4;
    const waveforms white = noise(2, 0, samples);
    EXPECT_EQ(correlation_length(white.col(0), white.col(1)), 1);
    // Through a Gaussian filter, the product's autocorrelation is exp(-lag^2 / (2 width^2)).
    const matrix filter = (-(Eigen::ArrayXd::LinSpaced(41, -20, 20) / width).square() / 2)
                              .exp()
                              .transpose()
                              .cast<complex>();
    const auto smoothed = [&](int k) {
        return combine(
            filter, signal_set(waveform_view(white.col(k))).part(40, samples - 40).delays(0, 40));
    };
    EXPECT_NEAR(correlation_length(smoothed(0), smoothed(1)), std::sqrt(two_pi) * width, 0.7);
}

TEST(cholesky, inverts_whitens_and_regresses_on_the_first_dimensions)
{
    for (const int size : { 1, 2, 8, 9, 21 }) {
        const matrix samples = gaussians(size, 3 * size, size);
        const matrix covariance = mean_product(samples, samples);
        const matrix b = gaussians(2, size);
        const cholesky factor(covariance);
        EXPECT_NEAR(factor.log_determinant(), log_abs_determinant(covariance), 1e-9);
        EXPECT_TRUE(times(factor.inverse(), covariance).isIdentity(1e-9));
        EXPECT_TRUE(times_adjoint(times(factor.whitener(), covariance), factor.whitener())
                        .isIdentity(1e-9));
        EXPECT_LT(relative_error(times(factor.divide(b), covariance), b), 1e-9);
        const int first = (size + 1) / 2;
        const matrix weights = factor.weights(factor.innovations(b).leftCols(first));
        EXPECT_LT(relative_error(times(weights, covariance.topLeftCorner(first, first)),
                                 b.leftCols(first)),
                  1e-9);
    }
}

TEST(cholesky, fits_through_a_dead_dimension)
{
    matrix samples = gaussians(4, 30);
    samples.row(1).setZero();
    const matrix target = times(gaussians(1, 4, 1), samples);
    const matrix weights =
        cholesky(mean_product(samples, samples)).divide(mean_product(target, samples));
    EXPECT_LT(relative_error(times(weights, samples), target), 1e-9);
}

TEST(linear_algebra, loading_scales_the_diagonal_alone)
{
    EXPECT_EQ(loaded(matrix{ { 2, 1 }, { 1, 4 } }, 0.5), (matrix{ { 3, 1 }, { 1, 6 } }));
}

TEST(linear_algebra, the_nearest_unitary_is_the_polar_factor)
{
    matrix unitary = gaussians(4, 4);
    orthonormalise_rows(unitary);
    const matrix samples = gaussians(4, 40, 1);
    EXPECT_LT(
        relative_error(nearest_unitary(times(mean_product(samples, samples), unitary)), unitary),
        1e-3);
    const matrix from_nothing = nearest_unitary(matrix::Zero(3, 3));
    EXPECT_TRUE(times_adjoint(from_nothing, from_nothing).isIdentity(1e-6));
}

//! The chance that a gamma variate of a whole shape exceeds x.
double erlang_tail(int shape, double x)
{
    double tail = 0;
    double term = std::exp(-x);
    for (int k = 1; k <= shape; term *= x / k++) {
        tail += term;
    }
    return tail;
}

TEST(significance, quantiles_give_their_probabilities_or_fewer_alarms)
{
    for (const double probability : { harmless_alarm, costly_alarm, harmful_alarm }) {
        EXPECT_NEAR(std::erfc(gaussian_quantile(probability) / M_SQRT2) / 2 / probability, 1, 1e-6);
        for (const int parameters : { 1, 4, 30 }) {
            const double gain = chance_gain(parameters, probability);
            EXPECT_LT(erlang_tail(parameters, gain), 1.05 * probability);
            EXPECT_GT(erlang_tail(parameters, 0.85 * gain), probability);
        }
        const double least = least_chance_gain(30, probability);
        EXPECT_LT(1 - erlang_tail(30, least), 1.05 * probability);
        EXPECT_GT(1 - erlang_tail(30, 1.05 * least), probability);
    }
}

TEST(smoothing, gives_a_line_unless_there_is_a_walk_and_then_the_wiener_error)
{
    constexpr int size = 400;
    const Eigen::ArrayXd line = Eigen::ArrayXd::LinSpaced(size, 0, 3 * (size - 1));
    int walks = 0;
    for (unsigned draw = 0; draw < 20; ++draw) {
        const smoothed_track track =
            smooth(line + M_SQRT2 * gaussians(size, 1, draw).real().array());
        EXPECT_NEAR(track.slope, 3, 0.003);
        EXPECT_NEAR(track.mean, line.mean(), 0.25);
        walks += track.wanders ? 1 : 0;
    }
    EXPECT_LE(walks, 2);

    constexpr double step_variance = 0.4;
    const matrix draws = M_SQRT2 * gaussians(size, 1);
    Eigen::ArrayXd walk = std::sqrt(step_variance) * draws.imag();
    std::partial_sum(walk.begin(), walk.end(), walk.begin());
    const smoothed_track track = smooth(line + walk + draws.real().array());
    EXPECT_TRUE(track.wanders);
    EXPECT_NEAR((track.values - line - walk).square().mean(), 1 / std::sqrt(1 + 4 / step_variance),
                0.15);
}

TEST(spectrum, the_transform_is_the_sum_against_each_tone)
{
    const waveform z = noise(1, 0, 50);
    ASSERT_EQ(transform_size(50), 64);
    EXPECT_EQ(transform_size(64), 64);
    const waveform spectrum = fourier(z, 64);
    for (int bin = 0; bin < 64; ++bin) {
        EXPECT_LT(std::abs(spectrum(bin) - (z * tone(1, -two_pi * bin / 64, 50)).sum()), 1e-4);
    }
    EXPECT_TRUE(inverse_fourier(spectrum).head(50).isApprox(z, 1e-5F));
}

TEST(spectrum, moving_means_wrap_and_quantiles_sort)
{
    const Eigen::ArrayXf values{ { 9, 0, 3, 12, 6 } };
    EXPECT_TRUE(moving_mean(values, 1).isApprox(Eigen::ArrayXf{ { 5, 4, 5, 7, 9 } }));
    EXPECT_TRUE(moving_mean(values, 100).isConstant(6));
    for (int quarter = 0; quarter <= 4; ++quarter) {
        EXPECT_EQ(quantile(values, quarter / 4.0), 3 * quarter);
    }
}

TEST(spectrum, a_line_in_noise_is_found_at_the_cramer_rao_bound)
{
    const complex amplitude(0.6, -0.8);
    const double deviation = std::sqrt(6 / std::pow(length, 3));
    for (const double frequency : { -3.1, -0.0004, 0.77 }) {
        const waveform z = tone(amplitude, frequency) + noise(1).col(0);
        const spectral_line line = strongest_line(z);
        EXPECT_NEAR(line.frequency, frequency, 5 * deviation);
        EXPECT_LT(std::abs(line.amplitude - amplitude), 0.15);
        EXPECT_NEAR(refine_line(z, frequency + 0.5 * two_pi / length).frequency, line.frequency,
                    deviation);
    }
}

TEST(subspace, counts_and_whitens_the_transmitters_and_drops_a_dead_antenna)
{
    for (const int sources : { 0, 1, 3 }) {
        matrix samples = gaussians(6, length);
        for (int k = 0; k < sources; ++k) {
            samples += times(3 * gaussians(6, 1, k + 1), gaussians(1, length, k + 10));
        }
        samples.row(2).setZero();
        const matrix covariance = mean_product(samples, samples);
        const subspace split = split_subspace(covariance, length, 1.1);
        EXPECT_EQ(split.rank, sources);
        ASSERT_EQ(split.size(), 5);
        EXPECT_NEAR(split.levels.tail(5 - sources).mean(), 1, 0.1);
        EXPECT_TRUE(times_adjoint(times(split.whitener(4), covariance), split.whitener(4))
                        .isIdentity(1e-9));
    }
}

TEST(change_point, is_the_first_sample_of_a_burst_and_none_in_steady_noise)
{
    const Eigen::ArrayXf kept = Eigen::ArrayXf::Ones(length);
    for (const auto& [start, samples] :
         { std::pair(40, 300), std::pair(901, 150), std::pair(1990, 58) }) {
        waveforms signals = noise(3, start);
        EXPECT_EQ(first_change(signals, kept, 1).earliest, length);
        signals.col(0).segment(start, samples) += tone(10, 1, samples);
        signals.col(2).segment(start, samples) += tone({ 0, 10 }, 1, samples);
        const change_point found = first_change(signals, kept, 1);
        // The range misses once in a hundred, and then by a sample or two.
        EXPECT_TRUE(found.earliest <= start + 2 && start - 2 <= found.latest)
            << found.earliest << " to " << found.latest << " for " << start;
        EXPECT_LE(found.latest - found.earliest, 8);
        EXPECT_TRUE(found.rises);
    }
}

TEST(change_point, samples_that_are_left_out_are_no_change)
{
    Eigen::ArrayXf kept = Eigen::ArrayXf::Ones(length);
    kept.segment(500, 700).setZero();
    waveforms signals = noise(3);
    weigh(signals, kept);
    EXPECT_EQ(first_change(signals, kept, 1).earliest, length);
}

TEST(impulses, are_found_beside_a_stronger_signal_but_a_burst_is_not_taken_for_them)
{
    waveforms signals = noise(3);
    signals.col(0) += tone(100, 1);
    const std::vector<Index> hit{ 0, 700, 701, length - 1 };
    for (const Index n : hit) {
        signals(n, 1) += 20;
    }
    signals.col(2).segment(1000, 60) += tone(30, 2, 60);
    EXPECT_EQ(find_impulses(signals), hit);
    EXPECT_TRUE(find_impulses(waveforms::Zero(100, 2)).empty());
}

TEST(impulses, are_not_the_peaks_of_a_brief_transmission)
{
    waveforms signals = noise(4);
    signals.col(3).head(150) *= 2.5F;
    EXPECT_LE(find_impulses(signals).size(), 2);
}

TEST(leak_regression, finds_a_leak_from_the_pauses_far_better_than_least_squares)
{
    const waveforms sent = noise(3);
    const sample leak(0.2F, -0.1F);
    waveform own = sent.col(0);
    own.tail(length / 4).setZero();
    own += leak * sent.col(1) + 0.01F * sent.col(2);
    const signal_set other(waveform_view(sent.col(1)));
    leak_regression fit(own, other, 16, 1);
    EXPECT_GT(fit.gain(other), length / 8);
    fit.refit(other);
    fit.refit(other);
    EXPECT_LT(std::abs(fit.coefficients()(0, 0) - complex(leak)), 0.003);
    EXPECT_LT(leak_regression(own, signal_set(waveform_view(sent.col(2))), 16, 1)
                  .gain(signal_set(waveform_view(sent.col(2)))),
              20);
}

cell_sums sums_of(const waveforms& signals)
{
    cell_sums sums(signals.cols());
    for (Index row = 0; row < signals.cols(); ++row) {
        sums.add(signals, 16, row, Eigen::ArrayXf::Ones(signals.rows() / 16));
    }
    return sums;
}

TEST(joint_diagonalisation, finds_the_leaks_between_signals_that_take_turns_but_not_like_ones)
{
    waveforms signals = noise(2, 0, 8 * length);
    EXPECT_EQ(leak_variance(sums_of(signals).contrast, 0, 1), 1);
    signals.col(0).head(4 * length) *= 0.3F;
    signals.col(1).tail(4 * length) *= 0.3F;
    const matrix leaks{ { 0, { 0.03, -0.04 } }, { { 0, 0.05 }, 0 } };
    const cell_sums sums = sums_of(combine(matrix::Identity(2, 2) + leaks, signals));
    EXPECT_LT(relative_error(solve_leaks(sums.gradient, sums.curvature), leaks), 0.25);
    // The Cramer-Rao bound, from the mean ratio of the two variances.
    const double ratio = (0.09 + 1 / 0.09) / 2;
    EXPECT_NEAR(leak_variance(sums.contrast, 0, 1) * 8 * length * (ratio * ratio - 1) / ratio, 1,
                0.2);
}

TEST(waveform, the_gram_matrix_of_delays_is_that_of_their_copies)
{
    const waveforms storage = noise(3);
    const signal_set delays = signal_set(storage).part(10, length - 20).delays(-4, 7);
    EXPECT_LT(relative_error(gram(delays), cross_sum(delays, delays)), 1e-6);
}

TEST(carriers, are_taken_out_with_their_amplitudes_and_leave_the_dc)
{
    const matrix mixing{ { 1, { 0, 0.8 } }, { -0.7, 1 } };
    waveforms tones(length, 2);
    tones << tone(1, 0.002), tone(1, -0.05);
    const waveforms signals = combine(mixing, tones) + 0.05F * noise(2);
    const carrier_fit fit = fit_carriers(signals);
    ASSERT_EQ(fit.frequencies.size(), 2U);
    EXPECT_NEAR(fit.frequencies[1], -0.05, 1e-4);
    EXPECT_NEAR(mean_power(fit.sidebands.col(0)), 0.0025, 3e-4);
    EXPECT_LT(std::abs(fit.amplitudes(0, 1) / fit.amplitudes(0, 0) + 0.7F), 0.02);

    const std::vector frequencies{ 0.002, -0.05 };
    EXPECT_LT(dc_beside_carriers(signals, frequencies).norm(), 1e-9);
    EXPECT_LT(
        (dc_beside_carriers(signals + sample(0.1F), frequencies).array() - 0.1).abs().maxCoeff(),
        0.01);
}

TEST(carriers, turn_and_drifting_dc_does_not)
{
    const waveform settling = Eigen::ArrayXf::LinSpaced(length, 0, -2).exp() * sample(1, 2);
    EXPECT_TRUE(is_drifting_dc(settling + 0.05F * noise(1)));
    EXPECT_FALSE(is_drifting_dc(tone(1, 2e-4) + 0.05F * noise(1)));
    for (int cycles = 1; cycles <= 64; ++cycles) {
        EXPECT_FALSE(is_drifting_dc(tone(1, two_pi * cycles / length))) << cycles;
    }
    EXPECT_TRUE(fit_carriers(settling).frequencies.empty());
}

TEST(carriers, that_are_close_and_slow_are_told_from_each_other_and_from_dc)
{
    const double bin = two_pi / length;
    waveforms signals = 0.05F * noise(2);
    signals.col(0) += tone(1, 2.2 * bin) + tone(0.5, 3.4 * bin) + sample(0.3F, 0);
    signals.col(1) += tone(0.4, 2.2 * bin) - tone(1, 3.4 * bin) + sample(0, -0.2F);
    std::vector<double> found = fit_carriers(signals).frequencies;
    std::sort(found.begin(), found.end());
    ASSERT_EQ(found.size(), 2);
    EXPECT_NEAR(found[0] / bin, 2.2, 0.02);
    EXPECT_NEAR(found[1] / bin, 3.4, 0.02);
    EXPECT_LT((dc_beside_carriers(signals, found) - Eigen::Vector2cd(0.3, complex(0, -0.2))).norm(),
              0.02);
}

TEST(clipping, is_undone_by_a_spare_antenna_and_whole_samples_stay)
{
    const waveforms clean =
        combine(matrix{ { 1 }, { complex(0.5, 0.5) }, { complex(0, -0.6) } }, noise(1)) +
        0.01F * noise(3);
    waveforms signals = clean;
    EXPECT_FALSE(restore_clipped(signals));
    signals.real() = signals.real().min(1.2F).max(-1.2F);
    signals.imag() = signals.imag().min(1.2F).max(-1.2F);
    const waveforms clipped = signals;
    EXPECT_TRUE(restore_clipped(signals));
    EXPECT_LT((signals - clean).abs2().sum(), 0.1 * (clipped - clean).abs2().sum());
    EXPECT_TRUE((signals == clean || clipped != clean).all());
}

TEST(dependence, over_a_band_shows_and_between_two_lines_does_not)
{
    const waveforms signals = noise(2);
    const double chance = chance_gain(1, harmful_alarm);
    EXPECT_GT(broadband_dependence(signals.col(0), signals.col(1) + 0.5F * signals.col(0)), chance);
    EXPECT_LT(broadband_dependence(signals.col(0) + tone(3, 0.01), signals.col(1) + tone(3, 0.01)),
              chance);
}

TEST(own_noise, is_found_beside_a_signal_and_equal_noise_stays_equal)
{
    const column_vector direction = Eigen::Vector4cd(10, complex(0, 8), -12, complex(5, 5));
    const Eigen::ArrayXd guess = Eigen::ArrayXd::Ones(4);
    for (const Eigen::Array4d& truth :
         { Eigen::Array4d(1, 6, 0.5, 2), Eigen::Array4d(1, 1, 1, 1) }) {
        matrix covariance = direction * direction.adjoint();
        covariance.diagonal() += truth.matrix();
        EXPECT_LT((own_noise(covariance, 1, 1e4, guess).value() / truth).log().abs().maxCoeff(),
                  0.23)
            << "1 dB";
    }
}

TEST(in_parallel, runs_each_job_once_and_counts_all_their_work)
{
    std::vector<int> runs(100);
    const work_meter meter(0);
    in_parallel(100, [&](Index k) {
        ++runs[k];
        count_work(k);
    });
    EXPECT_EQ(runs, std::vector<int>(100, 1));
    EXPECT_EQ(meter.reading(), 4950);
}

TEST(precise_gram, resolves_a_direction_90_db_down)
{
    const waveforms parts = noise(2);
    const waveforms signals = combine(matrix{ { 1, 3e-5 }, { 1, -3e-5 } }, parts);
    EXPECT_NEAR(decompose(precise_gram(signals)).values(0) / (2 * 9e-10 * energy(parts.col(1))), 1,
                0.02);
}

TEST(dependence, shows_in_a_shared_burst_and_in_a_mixture_that_turns)
{
    waveforms signals = noise(2);
    EXPECT_EQ(shared_power(signals), 0);
    EXPECT_FALSE(fade_together(signals));
    waveforms turning = signals;
    turning.col(1) += signals.col(0) * tone(1, 0.006);
    EXPECT_TRUE(fade_together(turning));
    signals.col(1).head(512) += 3 * signals.col(0).head(512);
    EXPECT_NEAR(shared_power(signals), 0.9, 0.04);
}

TEST(running_minimum, holds_a_value_for_one_to_two_horizons)
{
    constexpr double step = running_minimum::horizon / 2;
    running_minimum lowest = running_minimum().after(1, step);
    for (int k = 0; k < 3; ++k) {
        lowest = lowest.after(5, step);
        EXPECT_EQ(lowest.value(), 1);
    }
    EXPECT_EQ(lowest.after(7, step).value(), 5);
}

} // namespace
} // namespace gr::bca::test
