// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/demodulator.h"

#include "estimation/significance.h"
#include "models/phase_track.h"
#include "models/symbol_estimate.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

constexpr int most_passes = 5;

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

//! Of symbols at unit power. Where the harmonic leaves more open than the symmetry, as on APSK's
//! outer ring, the likelihood decides.
double carrier_phase(const waveform& symbols, const modem_state& state)
{
    const int harmonic = state.points->harmonic();
    const int choices = harmonic / state.points->symmetry();
    const double first = std::arg(state.points->carrier_harmonic(symbols).sum()) / harmonic;
    double best = first;
    double highest = -std::numeric_limits<double>::infinity();
    for (int k = 0; k < choices && choices > 1; ++k) {
        const double phase = first + two_pi * k / harmonic;
        const matched_symbols turned{ rotated(symbols, std::polar(1.0, -phase), 0), {} };
        const double likelihood = estimate_symbols(state, turned, 0, 0).likelihood;
        best = likelihood > highest ? phase : best;
        highest = std::max(likelihood, highest);
    }
    return best;
}

//! One round of deciding and modulating again.
class pass
{
public:
    pass(const waveform_view& z, std::int64_t start, const modem_state& state, double gain)
        : d_state(state), d_grid(state, start, z.size()), d_baseband(state.baseband(z, start)),
          d_symbols(d_grid.match(d_baseband)),
          d_estimate(estimate_symbols(state, d_symbols, d_grid.edge, gain)),
          d_reference(d_grid.modulate(std::move(d_estimate.extrinsic))),
          d_settled(d_estimate.settled)
    {
        d_state.variance = d_estimate.variance;
        d_state.likelihood = d_estimate.likelihood;
        d_cleaned.evidence = d_estimate.evidence;
        d_cleaned.reliable = d_estimate.reliable;
        follow_carrier();
        measure();
        follow_clock();
    }

    //! Whether another pass would find the same.
    bool settled() const { return d_settled; }
    //! Whether its rate was so far off that the next pass should forget it.
    bool lost_carrier() const { return d_lost_carrier; }
    const modem_state& state() const { return d_state; }
    double gain() const { return d_estimate.gain; }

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
        d_cleaned.margin = d_grid.margin;
        // Upright symbols are the better reference: the channel then takes up their phase.
        d_cleaned.reference = d_state.upright ? std::move(d_reference) : reference(before, start);
        set_gain(d_cleaned, d_estimate.gain);
        d_phase.turn(d_symbols.on_time, -1, d_grid.peaks.first, d_grid.peaks.period);
        if (d_state.staggered) {
            d_phase.turn(d_symbols.late, -1, d_grid.peaks.first + d_grid.peaks.period / 2,
                         d_grid.peaks.period);
            d_symbols.on_time.imag() = d_symbols.late.imag();
        }
        d_symbols.on_time *= static_cast<float>(1 / d_estimate.gain);
        const oscillator carrier{ 0, before.carrier.at(static_cast<double>(start)),
                                  before.carrier.rate };
        return { d_state,
                 std::move(d_cleaned),
                 std::move(d_symbols.on_time),
                 d_grid.first_symbol,
                 d_grid.peaks,
                 carrier,
                 std::move(d_phase) };
    }

private:
    void follow_carrier()
    {
        if (d_state.points == nullptr) {
            d_phase = { { Eigen::ArrayXd::Zero(1) }, 0, 1 };
            return;
        }
        d_phase =
            follow_phase(d_baseband, d_reference, d_grid.margin, phase_chunk * d_grid.peaks.period);
        const auto length = static_cast<double>(d_grid.inside);
        if (d_state.upright) {
            // Twice the log-likelihood of a ramp, and one worth following.
            const double swing = (d_state.carrier.rate + d_phase.rate()) * length;
            const double loss = swing * swing / 12;
            // Uncertain decisions tell the phase far less well than their own variance says.
            const double shared = std::norm(inner(d_baseband, d_reference)) /
                                  (energy(d_baseband) * energy(d_reference) + 1e-30);
            const double variance =
                d_estimate.reliable ? d_state.variance : 2 * (1 - shared) / (shared + 1e-3);
            d_state.upright = loss * length < 2 * variance * chance_gain(0.5, harmful_alarm) ||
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
        carrier = carrier.corrected(d_grid.middle, length, d_phase.fitted.mean, d_phase.rate());
        carrier.phase = std::remainder(carrier.phase, two_pi);
        carrier.rate = d_state.upright ? 0 : carrier.rate;
        // The loop of first order lags behind a wrong rate.
        const double lag = d_phase.rate() * quiet_chunk * d_grid.peaks.period;
        if (!(lag * lag <
              std::max(d_state.variance, d_state.points->errorless_variance() / 2) / 4)) {
            d_settled = false;
            d_lost_carrier = true;
        }
    }

    //! Scales the reference to z, and leaves the residual in place of z.
    void measure()
    {
        auto z = d_baseband.segment(d_grid.margin, d_grid.inside);
        auto reference = d_reference.segment(d_grid.margin, d_grid.inside);
        const double count = std::max(count_samples(z), 1.0);
        const double power = energy(z) + 1e-30;
        const double scale = inner(z, reference).real() / (energy(reference) + 1e-30);
        d_reference *= static_cast<float>(scale);
        z -= reference;
        const double residual = energy(z);
        d_cleaned.misfit = std::clamp(residual / power, 1e-12, 1.0);
        d_cleaned.correlation_length = d_state.pulse ? correlation_length(z, reference) : 1;

        // The pulses are orthonormal, so what the matched filter misses adds to the symbols' noise.
        const double wanted = d_estimate.gain * d_estimate.gain;
        const double outside = std::max(power / count - d_estimate.power, 0.0) / wanted;
        const double at_most = residual / (count * wanted);
        const bool exact =
            d_cleaned.reliable && d_state.variance < d_state.points->errorless_variance();
        d_cleaned.inverse_sinr = exact ? at_most : std::min(at_most, outside + d_state.variance);
    }

    void follow_clock()
    {
        if (!d_state.pulse) {
            return;
        }
        const Index half = d_grid.inside / 2;
        const double early =
            timing_error(d_baseband, d_reference, d_grid.margin, half, d_grid.peaks.period);
        const double late =
            timing_error(d_baseband, d_reference, d_grid.margin + half, half, d_grid.peaks.period);
        const double offset = std::clamp((early + late) / 2 / d_grid.peaks.period, -0.25, 0.25);
        const double swing = std::clamp((late - early) / d_grid.peaks.period, -0.25, 0.25);
        // An error of one symbol in a thousand leaves a residual of -55 dB.
        const double tolerable =
            d_cleaned.misfit * (0.03 + 8 / d_estimate.count) / (M_PI * M_PI / 3);
        d_settled = d_settled && offset * offset + swing * swing / 3 < tolerable;
        if (swing * swing / 3 > tolerable) {
            d_state.clock.weight = 0;
        }
        d_state.clock = d_state.clock.corrected(d_grid.middle, static_cast<double>(d_grid.inside),
                                                offset, swing / static_cast<double>(half));
    }

    modem_state d_state;
    symbol_grid d_grid;
    waveform d_baseband;
    matched_symbols d_symbols;
    symbol_estimate d_estimate;
    waveform d_reference;
    bool d_settled;
    bool d_lost_carrier = false;
    phase_track d_phase;
    cleaned_signal d_cleaned;
};

} // namespace

waveform demodulation::phases() const
{
    waveform result = waveform::Ones(symbols.size());
    if (result.size() > 0 && !state.upright) {
        const double turn = state.symbol_turn * static_cast<double>(first_symbol % 8);
        result = rotated(result, std::polar(1.0, carrier.at(peaks.first) + turn),
                         carrier.rate * peaks.period + state.symbol_turn);
        deviation.turn(result, 1, peaks.first, peaks.period);
    }
    return result;
}

demodulation demodulate(const waveform_view& z, std::int64_t start, const modem_state& state)
{
    constexpr double fewest_symbols = 6;
    if (static_cast<double>(z.size()) * state.clock.rate < fewest_symbols || !(energy(z) > 0)) {
        return { state, { { nullptr, 0 }, waveform::Zero(z.size()) }, {} };
    }
    modem_state before = state;
    // A missing sample disturbs the symbols around it. Its neighbours stand in for it at first, and
    // then the reference.
    const bool has_gaps = state.pulse && count_samples(z) < static_cast<double>(z.size());
    waveform filled;
    if (has_gaps) {
        const waveforms storage = padded(z, 1);
        const auto turn = sample(std::polar(0.5, state.carrier.rate));
        filled = (z != sample())
                     .select(z, turn * storage.col(0).head(z.size()) +
                                    std::conj(turn) * storage.col(0).tail(z.size()));
    }
    pass latest(has_gaps ? waveform_view(filled) : z, start, before, 0);
    for (int round = 1; round < most_passes && (!latest.settled() || (has_gaps && round < 3));
         ++round) {
        if (has_gaps) {
            filled = (z != sample()).select(z, latest.reference(before, start));
        }
        before = latest.state();
        before.carrier.weight = latest.lost_carrier() ? 0 : before.carrier.weight;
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
        symbols = rotated(
            symbols, gain * std::polar(1.0, -state.symbol_turn * static_cast<double>(number % 8)),
            -state.symbol_turn);
        state.carrier.phase += carrier_phase(symbols, state);
    }
    return state;
}

} // namespace gr::bca
