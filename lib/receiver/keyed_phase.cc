// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/keyed_phase.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "models/symbol_clock.h"
#include "receiver/regressors.h"

#include <cmath>
#include <numeric>
#include <optional>

namespace gr::bca {
namespace {

// The frequency pulse is straight between knots, which leaves GMSK's phase right to -45 dB.
constexpr int knots_a_bit = 4;
// In bits to each side. At a BT of 0.3 the pulse has fallen to a thousandth there.
constexpr double pulse_reach = 1.5;
constexpr int middle_knot = static_cast<int>(pulse_reach * knots_a_bit);
constexpr int knots = 2 * middle_knot + 1;

struct bit_clock {
    double first; //!< the middle of a bit, before any whose pulse reaches the samples
    double period;
};

//! The deviation is greatest in the middle of each bit, and so its square has a line.
std::optional<bit_clock> find_clock(const Eigen::ArrayXf& frequency)
{
    const Eigen::ArrayXf deviation = frequency.square();
    const waveform square = (deviation - deviation.mean()).cast<sample>();
    const Index size = transform_size(square.size());
    const Eigen::ArrayXf power = fourier(square, size).abs2();
    // Clipping keeps a line out of its own background.
    const auto reach = static_cast<Index>(fewest_clock_symbols);
    const Eigen::ArrayXf background = moving_mean(power.min(3 * moving_mean(power, reach)), reach);
    const auto threshold = static_cast<float>(std::log(static_cast<double>(size) / harmless_alarm));
    Eigen::ArrayXf lines = (power > threshold * background).select(power, 0).head(size / 2);
    lines.head(std::min(reach, lines.size())).setZero();
    Index bin = 0;
    if (!(lines.maxCoeff(&bin) > 0)) {
        return std::nullopt;
    }
    const spectral_line line =
        refine_line(square, two_pi * static_cast<double>(bin) / static_cast<double>(size));
    const double period = two_pi / line.frequency;
    return bit_clock{ -std::arg(line.amplitude) / line.frequency - 3 * period, period };
}

//! For each knot of the pulse, the frequency that it gives with the decided bits.
waveforms keyed_knots(const Eigen::ArrayXd& phase, bit_clock clock)
{
    const Index length = phase.size() - 1;
    // Frequency n lies between the phases n and n + 1.
    const auto phase_at = [&](double time) {
        const double inside = std::clamp(time + 0.5, 0.0, static_cast<double>(length) - 1e-6);
        const auto n = static_cast<Index>(inside);
        return phase(n) + (inside - static_cast<double>(n)) * (phase(n + 1) - phase(n));
    };
    waveforms terms = waveforms::Zero(length, knots + 1);
    terms.col(knots).setOnes(); // the carrier
    const double reach = pulse_reach * clock.period;
    for (double middle = clock.first; middle - reach < static_cast<double>(length);
         middle += clock.period) {
        const double bit =
            phase_at(middle + clock.period / 2) > phase_at(middle - clock.period / 2) ? 1 : -1;
        const auto end = std::min(static_cast<Index>(std::ceil(middle + reach)), length);
        for (auto n = std::max<Index>(static_cast<Index>(std::ceil(middle - reach)), 0); n < end;
             ++n) {
            const double place =
                middle_knot + (static_cast<double>(n) - middle) * knots_a_bit / clock.period;
            const int knot = std::clamp(static_cast<int>(place), 0, knots - 2);
            terms(n, knot) += static_cast<float>(bit * (knot + 1 - place));
            terms(n, knot + 1) += static_cast<float>(bit * (place - knot));
        }
    }
    return terms;
}

waveform nearest_sum(const waveforms& terms, const waveform& wanted)
{
    const regressors all(terms, {});
    return all.apply(all.fit(signal_set(waveform_view(wanted)), { 0, wanted.size() }));
}

} // namespace

Eigen::ArrayXd keyed_phase(const Eigen::ArrayXd& measured, const Eigen::ArrayXd& smoothed)
{
    const Index length = measured.size() - 1;
    const auto frequency = [&](const Eigen::ArrayXd& phase) -> Eigen::ArrayXf {
        return (phase.tail(length) - phase.head(length)).cast<float>();
    };
    const std::optional<bit_clock> clock = find_clock(frequency(smoothed));
    if (!clock) {
        return {};
    }
    Eigen::ArrayXf keyed =
        nearest_sum(keyed_knots(smoothed, *clock), frequency(measured).cast<sample>()).real();
    // The bits at the ends are guesses, and a wrong one would leave a step across all frequencies.
    const auto edge = static_cast<Index>((pulse_reach + 0.5) * clock->period);
    keyed.head(edge) = frequency(smoothed).head(edge);
    keyed.tail(edge) = frequency(smoothed).tail(edge);
    Eigen::ArrayXd phase = Eigen::ArrayXd::Zero(length + 1);
    phase.tail(length) = keyed.cast<double>();
    std::partial_sum(phase.begin(), phase.end(), phase.begin());

    // An error of the clock's rate delays the phase, by more and more.
    waveforms delays = waveforms::Zero(length + 1, 2);
    delays.col(0).segment(1, length - 1) =
        (keyed.head(length - 1) + keyed.tail(length - 1)).cast<sample>();
    delays.col(1) = delays.col(0) * Eigen::ArrayXf::LinSpaced(length + 1, -1, 1);
    // Only over a few bits is the rest free of the slow errors that summing leaves.
    const Index apart = std::lround(clock->period);
    const Index pairs = length + 1 - apart;
    const Eigen::ArrayXd rest = measured - phase;
    const waveform change = (rest.tail(pairs) - rest.head(pairs)).cast<float>().cast<sample>();
    const matrix weights = regressors(delays.bottomRows(pairs) - delays.topRows(pairs), {})
                               .fit(signal_set(waveform_view(change)), { 0, pairs });
    return phase + combine(weights, delays).real().cast<double>();
}

} // namespace gr::bca
