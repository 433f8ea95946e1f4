// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/demodulator.h"

#include "estimation/significance.h"
#include "estimation/smoothing.h"
#include "estimation/spectrum.h"
#include "kernels/streams.h"
#include "models/constant_envelope.h"
#include "models/decision_loop.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Symbols for each measurement of the carrier's phase, and for each step of a loop that has no
// phase noise to follow.
constexpr Index phase_chunk = 32;
constexpr Index quiet_chunk = 128;
constexpr int most_passes = 5;
// What -90 dB of rounding leaves.
constexpr double least_variance = 1e-9;
// Decisions are reliable while they move with the sample by less than this share: up to a symbol
// error rate of a few per cent.
constexpr double reliable_derivative = 0.3;

//! The carrier's phase over a stretch, against the oscillator's.
struct phase_track {
    smoothed_track fitted;
    double first;   //!< the sample at which the first value holds
    double spacing; //!< samples between values

    double rate() const { return fitted.slope / spacing; }

    //! Turns each sample by `sign` times the phase. Samples are `step` apart, from `offset`.
    void turn(waveform& z, double sign, double offset = 0, double step = 1) const
    {
        const Index pieces = fitted.wanders ? fitted.values.size() - 1 : 1;
        Index begin = 0;
        for (Index k = 0; k < pieces; ++k) {
            const double from = first + static_cast<double>(k) * spacing;
            const auto end =
                k + 1 < pieces ? static_cast<Index>((from + spacing - offset) / step) : z.size();
            const double slope =
                fitted.wanders ? (fitted.values(k + 1) - fitted.values(k)) / spacing : rate();
            const double phase =
                fitted.values(k) + slope * (offset + static_cast<double>(begin) * step - from);
            kernels::rotate(z.data() + begin, end - begin, std::polar(1.0, sign * phase),
                            sign * slope * step, z.data() + begin);
            begin = end;
        }
    }
};

phase_track follow_phase(const waveform& z, const waveform& reference, Index margin, double period)
{
    const Index inside = z.size() - 2 * margin;
    const Index chunks = std::max<Index>(
        static_cast<Index>(static_cast<double>(inside) / (phase_chunk * period)), 2);
    Eigen::ArrayXd phases(chunks);
    for (Index k = 0; k < chunks; ++k) {
        const Index begin = margin + k * inside / chunks;
        const Index count = margin + (k + 1) * inside / chunks - begin;
        const complex along = inner(z.segment(begin, count), reference.segment(begin, count));
        const double last = k > 0 ? phases(k - 1) : 0;
        phases(k) = along == 0.0 ? last : last + std::remainder(std::arg(along) - last, two_pi);
    }
    const double spacing = static_cast<double>(inside) / static_cast<double>(chunks);
    return { smooth(phases), static_cast<double>(margin) + (spacing - 1) / 2, spacing };
}

//! By how many samples z is ahead of the reference, given the residual between them.
double timing_error(
    const waveform& residual, const waveform& reference, Index begin, Index count, double period)
{
    // The mean product of a band-limited signal's derivative and its central difference.
    const double edge = M_PI / period;
    const double slope = (std::sin(edge) - edge * std::cos(edge)) / edge;
    const auto part = residual.segment(begin, count);
    const double change = inner(part, reference.segment(begin + 1, count)).real() -
                          inner(part, reference.segment(begin - 1, count)).real();
    // A pulse with edges is steeper than its band suggests.
    const double steepness =
        energy(reference.segment(begin + 1, count) - reference.segment(begin - 1, count)) / 2;
    return change /
           (std::max(2 * slope * energy(reference.segment(begin, count)), steepness) + 1e-30);
}

//! One round of deciding and modulating again.
class pass
{
public:
    pass(const waveform_view& z, std::int64_t start, const modem_state& state, double gain)
        : d_state(state), d_baseband(state.baseband(z, start)), d_gain(gain)
    {
        std::tie(d_peaks, d_first_symbol) = state.peaks(start, z.size());
        d_middle = static_cast<double>(start) + static_cast<double>(z.size() - 1) / 2;
        if (state.pulse) {
            d_edge = std::min<Index>(state.pulse->span(), d_peaks.count / 4);
            d_margin = static_cast<Index>(static_cast<double>(d_edge) * d_peaks.period) + 1;
        }
        d_inside = z.size() - 2 * d_margin;
        d_reference = modulate(estimate_symbols());
        follow_carrier();
        measure();
        follow_clock();
    }

    //! Whether another pass would find the same.
    bool settled() const { return d_settled; }
    const modem_state& state() const { return d_state; }
    double gain() const { return d_gain; }

    //! The reference, on z's carrier.
    waveform reference(const modem_state& before, std::int64_t start) const
    {
        waveform result =
            rotated(d_reference, std::polar(1.0, before.carrier.at(static_cast<double>(start))),
                    before.carrier.rate);
        d_phase.turn(result, 1);
        return result;
    }

    demodulation finish(const modem_state& before, std::int64_t start)
    {
        d_cleaned.margin = d_margin;
        // Upright symbols are the better reference: the channel then takes up their phase.
        d_cleaned.reference = d_state.upright ? std::move(d_reference) : reference(before, start);
        set_gain(d_cleaned, d_gain);
        d_phase.turn(d_symbols, -1, d_peaks.first, d_peaks.period);
        if (d_state.staggered) {
            d_phase.turn(d_late, -1, d_peaks.first + d_peaks.period / 2, d_peaks.period);
            d_symbols.imag() = d_late.imag();
        }
        d_symbols *= static_cast<float>(1 / d_gain);
        return { d_state, std::move(d_cleaned), std::move(d_symbols), d_first_symbol };
    }

private:
    kernels::symbol_times late_peaks() const
    {
        return { d_peaks.first + d_peaks.period / 2, d_peaks.period, d_peaks.count };
    }

    waveform turned(const waveform& symbols, double sign) const
    {
        const double step = sign * d_state.symbol_turn;
        return rotated(symbols, std::polar(1.0, step * static_cast<double>(d_first_symbol % 8)),
                       step);
    }

    //! The extrinsic estimate of each symbol, at any scale.
    waveform estimate_symbols()
    {
        d_symbols = d_state.pulse ? d_state.pulse->match(d_baseband, d_peaks) : d_baseband;
        if (d_state.symbol_turn != 0) {
            d_symbols = turned(d_symbols, -1);
        }
        if (d_state.staggered) {
            d_late = d_state.pulse->match(d_baseband, late_peaks());
        }
        const auto inside = d_symbols.segment(d_edge, d_peaks.count - 2 * d_edge);
        d_symbol_count = std::max(count_samples(inside), 1.0);
        d_symbol_power = std::max(energy(inside) / d_symbol_count, 1e-30);
        if (d_state.points == nullptr) {
            cleaned_signal envelope = constant_envelope()->clean(d_symbols, 0);
            d_gain = envelope.gain;
            d_state.variance = envelope.disturbance;
            d_cleaned.evidence = envelope.evidence;
            return std::move(envelope.reference);
        }
        if (d_gain == 0) {
            // The filter's gain is known better than a few symbols' power can tell it.
            const double power = d_symbol_power / (1 + d_state.variance);
            const double scatter = (d_state.points->kurtosis() + 1 + 2 * d_state.variance +
                                    (d_state.staggered ? 1 : 0)) /
                                   d_symbol_count;
            d_gain = (power - 1) * (power - 1) < 16 * scatter ? 1 : std::sqrt(power);
        }
        return decide_symbols();
    }

    waveform decide_symbols()
    {
        const constellation& points = *d_state.points;
        const double variance = d_state.variance;
        decisions decided =
            decide(points, d_symbols, d_late,
                   { variance, d_gain, d_state.wanders ? phase_chunk : quiet_chunk, d_edge });
        const kernels::decision_sums& sums = decided.sums;
        const double count = std::max(sums.count, 1.0);
        const double derivative = sums.uncertainty / (count * variance);

        // A step of expectation-maximisation.
        const double scale =
            std::clamp(sums.along.real() / (sums.power + sums.uncertainty + 1e-30), 0.5, 2.0);
        const double noise = (sums.error + sums.uncertainty) / count;
        d_state.variance = std::clamp(noise, least_variance, 10.0);
        const bool soft =
            derivative > 0.01 || noise > points.least_distance() * points.least_distance() / 32;
        d_settled = !soft || (std::abs(std::log(noise / variance)) < 0.1 + 2 / std::sqrt(count) &&
                              (scale - 1) * (scale - 1) < noise / 16);
        const double density =
            soft ? sums.log_density / count - std::log(variance) : -1 - std::log(d_state.variance);
        d_state.likelihood = density - std::log(static_cast<double>(points.points().size())) +
                             std::log(d_symbol_power / (d_gain * d_gain)) + 1;
        d_cleaned.evidence = d_state.likelihood * count;
        d_cleaned.reliable = derivative < reliable_derivative && d_settled &&
                             d_cleaned.evidence > chance_gain(4, harmful_alarm);
        d_gain *= scale;
        decided.expected -= static_cast<float>(derivative) * decided.symbols;
        return std::move(decided.expected);
    }

    waveform modulate(waveform symbols) const
    {
        if (!d_state.pulse) {
            return symbols;
        }
        const Index length = d_baseband.size();
        if (d_state.staggered) {
            const waveform early = symbols.real().cast<sample>();
            return d_state.pulse->modulate(early, d_peaks, length) +
                   d_state.pulse->modulate(symbols - early, late_peaks(), length);
        }
        return d_state.pulse->modulate(d_state.symbol_turn != 0 ? turned(symbols, 1) : symbols,
                                       d_peaks, length);
    }

    void follow_carrier()
    {
        if (d_state.points == nullptr) {
            d_phase = { { Eigen::ArrayXd::Zero(1) }, 0, 1 };
            return;
        }
        d_phase = follow_phase(d_baseband, d_reference, d_margin, d_peaks.period);
        const auto length = static_cast<double>(d_inside);
        if (d_state.upright) {
            // Twice the log-likelihood of a ramp, and one worth following.
            const double swing = (d_state.carrier.rate + d_phase.rate()) * length;
            const double loss = swing * swing / 12;
            d_state.upright =
                loss * length < 2 * d_state.variance * chance_gain(0.5, harmful_alarm) ||
                loss < 0.02 * d_state.variance;
        }
        if (d_state.upright) {
            d_settled = d_settled && d_state.carrier.rate == 0;
            d_phase.fitted = { Eigen::ArrayXd::Constant(1, d_phase.fitted.mean),
                               d_phase.fitted.mean };
        }
        if (d_phase.fitted.values.size() > 8 || d_state.upright) {
            d_state.wanders = d_phase.fitted.wanders;
        }
        d_phase.turn(d_baseband, -1);
        oscillator& carrier = d_state.carrier;
        carrier = carrier.corrected(d_middle, length, d_phase.fitted.mean, d_phase.rate());
        carrier.phase = std::remainder(carrier.phase, two_pi);
        carrier.rate = d_state.upright ? 0 : carrier.rate;
        // The loop of first order lags behind a wrong rate.
        const double lag = d_phase.rate() * quiet_chunk * d_peaks.period;
        d_settled = d_settled && lag * lag < d_state.variance / 4;
    }

    //! Scales the reference to z, and leaves the residual in place of z.
    void measure()
    {
        auto z = d_baseband.segment(d_margin, d_inside);
        auto reference = d_reference.segment(d_margin, d_inside);
        const double count = std::max(count_samples(z), 1.0);
        const double power = energy(z) + 1e-30;
        const double scale = inner(z, reference).real() / (energy(reference) + 1e-30);
        d_reference *= static_cast<float>(scale);
        z -= reference;
        const double residual = energy(z);
        d_cleaned.misfit = std::clamp(residual / power, 1e-12, 1.0);
        d_cleaned.correlation_length = d_state.pulse ? correlation_length(z, reference) : 1;

        // The pulses are orthonormal, so what the matched filter misses adds to the symbols' noise.
        const double wanted = d_gain * d_gain;
        const double outside = std::max(power / count - d_symbol_power, 0.0) / wanted;
        const double at_most = residual / (count * wanted);
        const bool exact =
            d_cleaned.reliable && d_state.variance < d_state.points->least_distance() *
                                                         d_state.points->least_distance() / 32;
        d_cleaned.disturbance = exact ? at_most : std::min(at_most, outside + d_state.variance);
        d_cleaned.visible_noise =
            d_state.pulse ? outside * d_peaks.period / (d_peaks.period - 1) : 0;
    }

    void follow_clock()
    {
        if (!d_state.pulse) {
            return;
        }
        const Index half = d_inside / 2;
        const double early = timing_error(d_baseband, d_reference, d_margin, half, d_peaks.period);
        const double late =
            timing_error(d_baseband, d_reference, d_margin + half, half, d_peaks.period);
        const double offset = std::clamp((early + late) / 2 / d_peaks.period, -0.25, 0.25);
        const double swing = std::clamp((late - early) / d_peaks.period, -0.25, 0.25);
        // An error of one symbol in a thousand leaves a residual of -55 dB.
        const double loss = M_PI * M_PI / 3 * (offset * offset + swing * swing / 3);
        if (loss > d_cleaned.misfit * (0.03 + 8 / d_symbol_count)) {
            d_settled = false;
            d_state.clock.weight = 0;
        }
        d_state.clock = d_state.clock.corrected(d_middle, static_cast<double>(d_inside), offset,
                                                swing / static_cast<double>(half));
    }

    modem_state d_state;
    waveform d_baseband;
    double d_gain;
    kernels::symbol_times d_peaks{};
    std::int64_t d_first_symbol = 0;
    double d_middle = 0;
    Index d_edge = 0;   //!< symbols at each end that lack part of their pulse
    Index d_margin = 0; //!< the same in samples
    Index d_inside = 0;
    waveform d_symbols;
    waveform d_late;
    double d_symbol_count = 0;
    double d_symbol_power = 0;
    waveform d_reference;
    phase_track d_phase;
    cleaned_signal d_cleaned;
    bool d_settled = true;
};

} // namespace

oscillator
oscillator::corrected(double middle, double length, double phase_error, double rate_error) const
{
    // The rate shows within the stretch, and across the time since the last. Memory is limited to a
    // few stretches, so that a drift is followed.
    constexpr double memory = 4;
    const double within = length * length * length / 12;
    const double elapsed = middle - time;
    const double across = weight > 0 ? elapsed * elapsed * length / 2 : 0;
    const double total = within + across + std::min(weight, memory * (within + across));
    const double change =
        (within * rate_error + (across > 0 ? across * phase_error / elapsed : 0)) / total;
    return { middle, at(middle) + phase_error, rate + change, total };
}

std::pair<kernels::symbol_times, std::int64_t> modem_state::peaks(std::int64_t start,
                                                                  Index length) const
{
    if (!pulse) {
        return { { 0, 1, length }, start };
    }
    const double now = clock.at(static_cast<double>(start));
    const double number = std::ceil(now);
    const double first = (number - now) / clock.rate;
    const auto count =
        static_cast<Index>(std::ceil((static_cast<double>(length) - first) * clock.rate));
    return { { first, 1 / clock.rate, std::max<Index>(count, 0) },
             static_cast<std::int64_t>(number) };
}

waveform modem_state::baseband(const waveform_view& z, std::int64_t start, double gain) const
{
    return rotated(z, std::polar(gain, -carrier.at(static_cast<double>(start))), -carrier.rate);
}

demodulation demodulate(const waveform_view& z, std::int64_t start, const modem_state& state)
{
    constexpr double fewest_symbols = 6;
    if (static_cast<double>(z.size()) * state.clock.rate < fewest_symbols || !(energy(z) > 0)) {
        return { state, { { nullptr, 0 }, waveform::Zero(z.size()) }, {} };
    }
    modem_state before = state;
    pass latest(z, start, before, 0);
    // A missing sample disturbs the symbols around it, until the reference stands in for it.
    const bool has_gaps = state.pulse && count_samples(z) < static_cast<double>(z.size());
    waveform filled;
    for (int round = 1; round < most_passes && (!latest.settled() || (has_gaps && round < 3));
         ++round) {
        if (has_gaps) {
            filled = (z != sample()).select(z, latest.reference(before, start));
        }
        before = latest.state();
        before.carrier.weight = 0;
        before.upright = state.upright; // a loop that has not pulled in yet is no witness
        latest = pass(has_gaps ? waveform_view(filled) : z, start, before, latest.gain());
    }
    return latest.finish(before, start);
}

modem_state synchronise(const waveform_view& z, std::int64_t start, modem_state state)
{
    const double middle = static_cast<double>(start) + static_cast<double>(z.size() - 1) / 2;
    state.clock = { middle, state.clock.at(middle), state.clock.rate };
    state.carrier = { middle, state.carrier.at(middle), state.carrier.rate };
    waveform symbols = state.baseband(z, start);
    auto [peaks, number] = state.peaks(start, z.size());
    if (state.pulse) {
        // Oerder and Meyr: the matched filter's power swings with the clock. For a staggered
        // modulation its square does, between the two rails.
        const Eigen::ArrayXf window = tukey_window(peaks.count, 0.25);
        complex forward;
        complex backward;
        for (int quarter = 0; quarter < 4; ++quarter) {
            const waveform u = state.pulse->match(
                symbols, { peaks.first + quarter * peaks.period / 4, peaks.period, peaks.count });
            const complex swing =
                state.staggered ? (u.square() * window).sum() : sample((u.abs2() * window).sum());
            forward += swing * std::polar(1.0, quarter * M_PI_2);
            backward += swing * std::polar(1.0, -quarter * M_PI_2);
        }
        const double late =
            state.staggered ? std::arg(forward * std::conj(backward)) / 2 : std::arg(forward);
        state.clock.phase -= late / two_pi;
        if (state.staggered) {
            state.carrier.phase += (std::arg(forward) - late) / 2;
            return state;
        }
        std::tie(peaks, number) = state.peaks(start, z.size());
        symbols = state.pulse->match(symbols, peaks);
    }
    if (state.points != nullptr && energy(symbols) > 0) {
        const double gain = std::sqrt(count_samples(symbols) / energy(symbols));
        symbols =
            rotated(symbols, std::polar(gain, -state.symbol_turn * static_cast<double>(number % 8)),
                    -state.symbol_turn);
        state.carrier.phase +=
            std::arg(state.points->carrier_harmonic(symbols).sum()) / state.points->harmonic();
    }
    return state;
}

} // namespace gr::bca
