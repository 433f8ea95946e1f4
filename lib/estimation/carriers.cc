// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/carriers.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <cmath>

namespace gr::bca {
namespace {

constexpr double rounding = 1e-6;
// Radians over the window, and samples, by which a carrier is told from DC.
constexpr double least_turn = 0.1;
constexpr Index shortest = 256;

//! The carriers' terms and then a constant. Zero where the signals are.
waveforms
terms_with_dc(const waveforms& signals, const std::vector<double>& frequencies, int degree)
{
    const waveform known = (signals.col(0) != sample()).cast<sample>();
    waveforms terms = carrier_terms(known, frequencies, degree);
    terms.conservativeResize(Eigen::NoChange, terms.cols() + 1);
    terms.rightCols(1) = known;
    return terms;
}

//! The least-squares coefficients of some terms, a row for each signal.
matrix project(const waveforms& signals, const waveforms& terms)
{
    return cholesky(loaded(gram(terms), rounding)).divide(cross_sum(signals, terms));
}

//! Gauss and Newton's method: a wrong frequency shows as a slope in quadrature to the amplitude.
void refine_frequencies(const waveforms& signals, std::vector<double>& frequencies)
{
    constexpr int most_steps = 6;
    // In radians at the window's ends. The last leaves -55 dB of the carrier.
    constexpr double longest_step = 0.5;
    constexpr double negligible_step = 0.003;
    for (int step = 0; step < most_steps; ++step) {
        const matrix fitted = project(signals, terms_with_dc(signals, frequencies, 1));
        double largest = 0;
        for (std::size_t k = 0; k < frequencies.size(); ++k) {
            const auto amplitude = fitted.col(2 * static_cast<Index>(k));
            const auto slope = fitted.col(2 * static_cast<Index>(k) + 1);
            const double turn = amplitude.dot(slope).imag() / (amplitude.squaredNorm() + 1e-30);
            frequencies[k] += std::clamp(turn, -longest_step, longest_step) * 2 /
                              static_cast<double>(signals.rows());
            largest = std::max(largest, std::abs(turn));
        }
        if (largest < negligible_step) {
            return;
        }
    }
}

//! Line after line, each from what DC and the earlier ones leave.
std::vector<double> find_frequencies(const waveforms& signals)
{
    // Of the power that is left. A carrier that is keyed on for a fifth of the time has as much.
    constexpr double least_share = 0.2;
    const auto length = static_cast<double>(signals.rows());
    const auto without = [&](const std::vector<double>& frequencies) {
        const waveforms terms = terms_with_dc(signals, frequencies, 0);
        return waveforms(signals - combine(project(signals, terms), terms));
    };
    std::vector<double> frequencies;
    waveforms rest = without(frequencies);
    for (Index k = 0;
         k < signals.cols() && static_cast<Index>(frequencies.size()) <= signals.cols();) {
        const spectral_line line = strongest_line(rest.col(k));
        if (std::norm(line.amplitude) * length > least_share * energy(rest.col(k)) &&
            !(frequencies.empty() && is_drifting_dc(signals.col(k)))) {
            frequencies.push_back(line.frequency);
            refine_frequencies(signals, frequencies);
            rest = without(frequencies);
        } else {
            ++k;
        }
    }
    return frequencies;
}

//! The power density within 8 cycles a window of a frequency, summed over the signals.
double density_near(const waveforms& signals, double frequency)
{
    constexpr Index parts = 16;
    const Index part = signals.rows() / parts;
    double density = 0;
    for (const auto& signal : signals.colwise()) {
        const waveform sums = rotated(signal.head(parts * part), 1, -frequency)
                                  .reshaped(part, parts)
                                  .colwise()
                                  .sum()
                                  .transpose();
        density += energy(sums) / static_cast<double>(signals.rows()) *
                   correlation_length(sums, waveform::Ones(parts));
    }
    return density;
}

//! Empty unless the highest power shows for some carrier, and is well known and small for all.
std::vector<matrix>
motion_of_degree(const waveforms& signals, const std::vector<double>& frequencies, int degree)
{
    // Of a carrier's power.
    constexpr double largest_error = 1e-3;
    constexpr double furthest_turn = 0.15;
    // Doubled, since the density is measured from few sums.
    const double chance = 2 * chance_gain(static_cast<double>(signals.cols() - 1), costly_alarm);
    const waveforms terms = terms_with_dc(signals, frequencies, degree);
    const matrix inverse = cholesky(loaded(gram(terms), rounding)).inverse();
    const matrix fitted = times(cross_sum(signals, terms), inverse);
    const waveforms rest = signals - combine(fitted, terms);

    const auto lines = static_cast<Index>(frequencies.size());
    std::vector<matrix> motion(degree + 1, matrix(signals.cols(), lines));
    bool moves = false;
    for (Index k = 0; k < lines; ++k) {
        const Index first = k * (degree + 1);
        const auto middle = fitted.col(first);
        const double power = middle.squaredNorm() + 1e-30;
        motion[0].col(k) = middle;
        for (int order = 1; order <= degree; ++order) {
            // A change of all signals alike is the transmitter's own.
            const auto change = fitted.col(first + order);
            motion[order].col(k) = change - middle * (middle.dot(change) / power);
        }
        const double turn = motion[degree].col(k).squaredNorm();
        const double variance = inverse(first + degree, first + degree).real() *
                                density_near(rest, frequencies[k]) /
                                static_cast<double>(signals.cols());
        if (!(variance < largest_error * power && turn < furthest_turn * power)) {
            return {};
        }
        moves = moves || turn > chance * variance;
    }
    return moves ? motion : std::vector<matrix>();
}

} // namespace

waveforms
carrier_terms(const waveform& envelope, const std::vector<double>& frequencies, int degree)
{
    const Eigen::ArrayXf time = Eigen::ArrayXf::LinSpaced(envelope.size(), -1, 1);
    waveforms terms(envelope.size(), static_cast<Index>(frequencies.size()) * (degree + 1));
    Index column = 0;
    for (const double frequency : frequencies) {
        terms.col(column++) = rotated(envelope, 1, frequency);
        for (int power = 1; power <= degree; ++power, ++column) {
            terms.col(column) = terms.col(column - 1);
            weigh(terms.col(column), time);
        }
    }
    return terms;
}

std::vector<double> resolvable(std::vector<double> frequencies, Index length)
{
    std::sort(frequencies.begin(), frequencies.end());
    const auto are_near = [&](double lower, double upper) {
        return (upper - lower) * static_cast<double>(length) < M_PI;
    };
    frequencies.erase(std::unique(frequencies.begin(), frequencies.end(), are_near),
                      frequencies.end());
    return frequencies;
}

carrier_fit fit_carriers(const waveforms& signals)
{
    // It takes up phase noise, and a second carrier that is too near to be a line of its own.
    constexpr int degree = 3;
    carrier_fit fit{ signals.rows() < shortest ? std::vector<double>() : find_frequencies(signals),
                     signals,
                     {} };
    if (fit.frequencies.empty()) {
        return fit;
    }
    const waveforms terms = terms_with_dc(signals, fit.frequencies, degree);
    fit.sidebands -= combine(project(signals, terms), terms);

    const std::size_t lines = fit.frequencies.size();
    if (resolvable(fit.frequencies, signals.rows()).size() == lines) {
        fit.amplitudes = project(signals, terms_with_dc(signals, fit.frequencies, 0))
                             .leftCols(static_cast<Index>(lines))
                             .transpose()
                             .cast<sample>();
    }
    return fit;
}

std::vector<matrix>
fit_carrier_motion(const waveforms& signals, std::vector<double> frequencies, int highest_degree)
{
    if (signals.rows() < shortest || signals.cols() < 2) {
        return {};
    }
    refine_frequencies(signals, frequencies);
    // An error of the DC would turn a carrier that is as slow as this.
    if (std::any_of(frequencies.begin(), frequencies.end(), [&](double frequency) {
            return std::abs(frequency) * static_cast<double>(signals.rows()) < M_PI;
        })) {
        return {};
    }
    // From the top, since what a lower degree leaves would pass for noise.
    for (int degree = highest_degree; degree > 0; --degree) {
        if (std::vector<matrix> motion = motion_of_degree(signals, frequencies, degree);
            !motion.empty()) {
            return motion;
        }
    }
    return {};
}

bool is_drifting_dc(const waveform_view& z)
{
    if (z.size() < shortest) {
        return false;
    }
    // Without the noise.
    constexpr Index parts = 16;
    const Index part = z.size() / parts;
    const waveform means = z.head(parts * part).reshaped(part, parts).colwise().mean().transpose();
    const double power = energy(means);
    // A carrier that turns by x over the window has x^2 / 6 of its power off the line. One that
    // turns by half a cycle in each part has none, but changes its sign.
    return inner(means.tail(parts - 1), means.head(parts - 1)).real() > 0 &&
           power * static_cast<double>(part) > energy(z) / 4 &&
           std::abs(means.square().sum()) >
               (1 - least_turn * least_turn / 6) * power -
                   2 * (energy(z) - power * static_cast<double>(part)) /
                       static_cast<double>(part * part);
}

column_vector dc_beside_carriers(const waveforms& signals, const std::vector<double>& frequencies)
{
    // A slope makes up for the error of a frequency.
    const waveforms terms = terms_with_dc(signals, frequencies, 1);
    const Index last = terms.cols() - 1;
    const matrix inverse = cholesky(loaded(gram(terms), rounding)).inverse();
    const matrix coefficients = times(cross_sum(signals, terms), inverse);
    const auto length = static_cast<double>(signals.rows());
    const double share = 1 / (inverse(last, last).real() * length);

    // What disturbs it is the rest's density near 0 Hz, which holds any carrier that was missed.
    const double density = density_near(signals - combine(coefficients, terms), 0);
    // With less, the carriers' terms are too near a constant for their own errors to be ignored.
    constexpr double least_share = 0.05;
    const bool is_significant =
        share > least_share && coefficients.col(last).squaredNorm() * share * length >
                                   density * chance_gain(1, costly_alarm);
    return coefficients.col(last) * (is_significant ? 1 : 0);
}

} // namespace gr::bca
