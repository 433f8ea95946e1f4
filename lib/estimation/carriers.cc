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

//! Each carrier times each power of the time, and then a constant. Zero where the signals are.
waveforms
carrier_terms(const waveforms& signals, const std::vector<double>& frequencies, int degree)
{
    const Index length = signals.rows();
    const waveform known = (signals.col(0) != sample()).cast<sample>();
    const Eigen::ArrayXf time = Eigen::ArrayXf::LinSpaced(length, -1, 1);
    waveforms terms(length, static_cast<Index>(frequencies.size()) * (degree + 1) + 1);
    Index column = 0;
    for (const double frequency : frequencies) {
        terms.col(column++) = rotated(known, 1, frequency);
        for (int power = 1; power <= degree; ++power, ++column) {
            terms.col(column) = terms.col(column - 1);
            weigh(terms.col(column), time);
        }
    }
    terms.col(column) = known;
    return terms;
}

} // namespace

carrier_fit fit_carriers(const waveforms& signals)
{
    // Of the power that is left. A carrier that is keyed on for a fifth of the time has as much.
    constexpr double least_share = 0.2;

    // A cubic also takes out a second carrier that is too near to be a line of its own.
    constexpr int degree = 3;

    carrier_fit fit{ {}, signals, {} };
    bool resolved = true;
    for (Index k = 0; k < signals.cols() && signals.rows() >= shortest;) {
        const spectral_line line = strongest_line(fit.sidebands.col(k));
        const auto length = static_cast<double>(signals.rows());
        if (!(std::norm(line.amplitude) * length > least_share * energy(fit.sidebands.col(k))) ||
            std::abs(line.frequency) * length < least_turn ||
            static_cast<Index>(fit.frequencies.size()) > signals.cols()) {
            ++k;
            continue;
        }
        for (const double other : fit.frequencies) {
            resolved = resolved && std::abs(other - line.frequency) * length > degree * two_pi;
        }
        fit.frequencies.push_back(line.frequency);
        const waveforms storage = carrier_terms(signals, fit.frequencies, degree);
        signal_set terms(storage);
        terms.rows.pop_back();
        const matrix amplitudes =
            cholesky(loaded(gram(terms), rounding)).divide(cross_sum(signals, terms));
        fit.sidebands = signals - combine(amplitudes, terms);
        const auto steady = Eigen::seqN(0, resolved ? terms.size() / (degree + 1) : 0, degree + 1);
        fit.amplitudes =
            amplitudes(Eigen::seqN(0, signals.cols()), steady).transpose().cast<sample>();
    }
    return fit;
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
    // A carrier that turns by x over the window has x^2 / 6 of its power off the line.
    return power * static_cast<double>(part) > energy(z) / 4 &&
           std::abs(means.square().sum()) >
               (1 - least_turn * least_turn / 6) * power -
                   2 * (energy(z) - power * static_cast<double>(part)) /
                       static_cast<double>(part * part);
}

column_vector dc_beside_carriers(const waveforms& signals, const std::vector<double>& frequencies)
{
    // A slope makes up for the error of a frequency.
    const waveforms terms = carrier_terms(signals, frequencies, 1);
    const Index last = terms.cols() - 1;
    const matrix inverse = cholesky(loaded(gram(terms), rounding)).inverse();
    const matrix coefficients = times(cross_sum(signals, terms), inverse);
    const auto length = static_cast<double>(signals.rows());
    const double share = 1 / (inverse(last, last).real() * length);

    // What disturbs it is the rest's density near 0 Hz, which holds any carrier that was missed.
    constexpr Index parts = 16;
    const Index part = signals.rows() / parts;
    const waveforms rest = signals - combine(coefficients, terms);
    double density = 0;
    for (Index k = 0; k < parts; ++k) {
        density += rest.middleRows(k * part, part).colwise().sum().abs2().sum() / length;
    }
    // With less, the carriers' terms are too near a constant for their own errors to be ignored.
    constexpr double least_share = 0.05;
    const bool is_evident =
        share > least_share && coefficients.col(last).squaredNorm() * share * length >
                                   density * chance_gain(1, costly_alarm);
    return coefficients.col(last) * (is_evident ? 1 : 0);
}

} // namespace gr::bca
