// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/symbols.h"

#include "fixture.h"

#include <cmath>

namespace gr::bca::kernels {
namespace {

TEST_P(kernel, matched_filter_and_modulate_take_the_nearest_phase_of_the_pulse)
{
    constexpr int phases = 5;
    for (const int taps : { 8, 24, 72 }) {
        polyphase_pulse pulse{ nullptr, phases, taps };
        std::vector<float> rows(pulse.row_start(phases + 1));
        pulse.table = rows.data();
        for (int k = 0; k < taps * (phases + 1); ++k) {
            std::fill_n(&rows[pulse.row_start(k / taps) + 2L * (k % taps)], 2, uniform(-1, 1));
        }
        for (const double period : { 1.0, 2.37, 4.0, 90.5 }) {
            SCOPED_TRACE(::testing::Message() << taps << " taps, period " << period);
            const symbol_times times{ uniform(0, 3), period, 150 };
            const series z = random_series(static_cast<std::size_t>(3 + 149 * period) + taps);
            const series symbols = random_series(times.count);
            series matched(times.count);
            series modulated(z.size());
            for (int n = 0; n < times.count; ++n) {
                const double time = times.first + n * period;
                const auto start = static_cast<std::size_t>(time);
                const long phase = std::lround((time - std::floor(time)) * phases);
                for (int k = 0; k < taps; ++k) {
                    const double tap = rows[pulse.row_start(phase) + 2L * k];
                    matched[n] += tap * z[start + k];
                    modulated[start + k] += tap * symbols[n];
                }
            }
            std::vector<sample> stream = guarded(z);
            std::vector<sample> found = guarded(series(times.count, NAN));
            matched_filter(stream.data(), pulse, times, found.data());
            modulate(guarded(symbols).data(), pulse, times, stream.data(),
                     static_cast<std::ptrdiff_t>(z.size()));
            EXPECT_TRUE(agrees(found, matched, 2e-6 * taps));
            EXPECT_TRUE(agrees(stream, modulated, 2e-6 * taps));
        }
    }
}

//! Bayes' rule over all points. Adds to `sums`.
complex expected_point(complex u, const series& points, double variance, decision_sums& sums)
{
    double nearest = HUGE_VAL;
    for (const complex point : points) {
        nearest = std::min(nearest, std::norm(u - point));
    }
    double total = 0;
    double power = 0;
    complex mean;
    for (const complex point : points) {
        const double likelihood = std::exp((nearest - std::norm(u - point)) / variance);
        total += likelihood;
        mean += likelihood * point;
        power += likelihood * std::norm(point);
    }
    mean /= total;
    sums.count += 1;
    sums.error += std::norm(u - mean);
    sums.power += std::norm(mean);
    sums.uncertainty += power / total - std::norm(mean);
    sums.log_density += std::log(total) - nearest / variance;
    sums.along += u * std::conj(mean);
    return mean;
}

//! `given` describes `points` to the kernel.
void expect_bayes(const series& u, const series& points, point_set given, float variance)
{
    // Likelihoods within a thousandth of each other may count as equal.
    constexpr double tolerance = 2e-3;
    decision_sums wanted{ 1, 2, 3, 4, 5, 6 };
    decision_sums sums = wanted;
    series expected(u.size());
    for (std::size_t n = 0; n < u.size(); ++n) {
        expected[n] = u[n] != 0.0 ? expected_point(u[n], points, variance, wanted) : 0;
    }
    std::vector<sample> found = guarded(series(u.size(), NAN));
    decide(guarded(u).data(), static_cast<std::ptrdiff_t>(u.size()), given, variance, found.data(),
           sums);
    EXPECT_TRUE(agrees(found, expected, tolerance));
    EXPECT_EQ(sums.count, wanted.count);
    const double allowed = tolerance * std::sqrt(wanted.count);
    EXPECT_NEAR(sums.error, wanted.error, allowed);
    EXPECT_NEAR(sums.power, wanted.power, allowed);
    EXPECT_NEAR(sums.uncertainty, wanted.uncertainty, allowed);
    EXPECT_NEAR(sums.log_density, wanted.log_density, allowed / variance);
    EXPECT_LT(std::abs(sums.along - wanted.along), allowed);
}

TEST_P(kernel, decide_on_any_points_or_rail_by_rail)
{
    const series scattered = random_series(7);
    const series levels{ { -1.5, -1.5 }, { -0.5, -0.5 }, { 0.5, 0.5 }, { 1.5, 1.5 } };
    series grid;
    for (const complex re : levels) {
        for (const complex im : levels) {
            grid.emplace_back(re.real(), im.imag());
        }
    }
    for (const std::size_t length : awkward_lengths) {
        const series u = random_table(1, length)[0];
        for (const float variance : { 0.01F, 0.3F, 5.0F }) {
            SCOPED_TRACE(::testing::Message() << length << " samples, variance " << variance);
            expect_bayes(u, scattered, { guarded(scattered).data(), 7, false }, variance);
            expect_bayes(u, grid, { guarded(levels).data(), 4, true }, variance);
        }
    }
}

TEST_P(kernel, decide_stays_finite_far_from_every_point)
{
    const series points = random_series(7);
    series u = random_table(1, 64)[0];
    for (complex& value : u) {
        value *= 1000;
    }
    std::vector<sample> found(u.size());
    decision_sums sums;
    decide(guarded(u).data(), 64, { guarded(points).data(), 7, false }, 1e-5F, found.data(), sums);
    for (const sample value : found) {
        EXPECT_TRUE(std::isfinite(std::norm(value)));
    }
    EXPECT_TRUE(std::isfinite(sums.error + sums.log_density));
}

TEST_P(kernel, limit)
{
    static constexpr float softness = 0.75;
    const auto limiter = [](complex z) { return z / std::sqrt(std::norm(z) + softness); };
    // Wirtinger's, by central differences.
    const auto derivative = [&](complex z) {
        const auto along = [&](complex step) {
            return (limiter(z + step) - limiter(z - step)) / (2.0 * step);
        };
        return (along(1e-5) + along({ 0, 1e-5 })).real() / 2;
    };
    for (const std::size_t length : awkward_lengths) {
        series z = random_table(1, length)[0];
        std::vector<sample> limited = guarded(series(length, NAN));
        const modulus_sums sums =
            limit(guarded(z).data(), static_cast<std::ptrdiff_t>(length), softness, limited.data());
        modulus_sums wanted{};
        for (complex& value : z) {
            wanted.count += value != 0.0 ? 1 : 0;
            wanted.fourth += std::pow(std::norm(value), 2);
            wanted.derivative += value != 0.0 ? derivative(value) : 0;
            value = limiter(value);
        }
        EXPECT_TRUE(agrees(limited, z));
        for (const auto sum :
             { &modulus_sums::count, &modulus_sums::fourth, &modulus_sums::derivative }) {
            EXPECT_TRUE(same_sum(sums.*sum, wanted.*sum, length));
        }
    }
}

} // namespace
} // namespace gr::bca::kernels
