// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/linear_modulation.h"

#include "models/classifier.h"
#include "models/symbol_grid.h"

#include <boost/math/tools/minima.hpp>

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The most common, and the start where the pulse cannot be seen yet.
constexpr double usual_rolloff = 0.35;
// A pulse's cut-off tails stay this far below the rest of the misfit.
constexpr double tail_share = 0.05;
// Symbols that tell the roll-off to a hundredth.
constexpr double pulse_symbols = 600;

void set_pulse(modem_state& state, double rolloff, double tail)
{
    state.pulse = std::make_shared<pulse_shape>(1 / state.clock.rate, rolloff, tail);
}

modem_state on_clock(std::int64_t start, symbol_clock clock)
{
    modem_state state;
    state.clock = { static_cast<double>(start), 0, clock.rate };
    state.carrier = { static_cast<double>(start), 0, clock.carrier };
    set_pulse(state, usual_rolloff, 1e-4);
    return state;
}

//! The pulse whose matched filter misses least of the signal. That needs no decisions.
void fit_pulse(const waveform_view& z, std::int64_t start, modem_state& state)
{
    const Index length = std::min(z.size(), static_cast<Index>(pulse_symbols / state.clock.rate));
    const Index skipped = (z.size() - length) / 2;
    const waveform baseband = state.baseband(z.segment(skipped, length), start + skipped);
    const kernels::symbol_times peaks = state.peaks(start + skipped, length).first;
    const kernels::symbol_times late{ peaks.first + peaks.period / 2, peaks.period, peaks.count };
    const Index margin = std::min(length / 4, static_cast<Index>(16 * peaks.period));
    const auto missed = [&](double rolloff) {
        const pulse_shape pulse(peaks.period, rolloff, 3e-5);
        waveform symbols = pulse.match(baseband, peaks);
        waveform rest = baseband;
        if (state.staggered) {
            symbols.imag().setZero();
            waveform others = pulse.match(baseband, late);
            others.real().setZero();
            rest -= pulse.modulate(others, late, length);
        }
        rest -= pulse.modulate(symbols, peaks, length);
        return energy(rest.segment(margin, length - 2 * margin));
    };
    constexpr int bits = 8;
    std::uintmax_t evaluations = 10;
    const auto [rolloff, least] =
        boost::math::tools::brent_find_minima(missed, 0.05, 1.0, bits, evaluations);
    const bool rectangular = rolloff > 0.5 && missed(pulse_shape::rectangular) < least;
    set_pulse(state, rectangular ? pulse_shape::rectangular : rolloff,
              tail_share * least / (energy(baseband) + 1e-30));
}

//! Gives a state that knows its clock and pulse the constellation and carrier of its symbols.
void classify(const waveform_view& z, std::int64_t start, modem_state& state)
{
    const kernels::symbol_times peaks = state.peaks(start, z.size()).first;
    const Index edge = std::min<Index>(4, peaks.count / 4);
    const waveform symbols =
        symbol_grid(state, start, z.size()).match(state.baseband(z, start)).on_time;
    const modem_state found = classify_symbols(symbols.segment(edge, peaks.count - 2 * edge), edge);
    if (found.points == nullptr) {
        return;
    }
    state.points = found.points;
    state.provisional = found.provisional;
    state.variance = found.variance;
    state.likelihood = found.likelihood;
    const double time =
        static_cast<double>(start) + peaks.first + found.carrier.time * peaks.period;
    state.carrier = { time, state.carrier.at(time) + found.carrier.phase,
                      state.carrier.rate + found.carrier.rate / peaks.period };
}

//! The symbols leave the carrier's alias open. The samples between them tell it.
void resolve_carrier(const waveform_view& z, std::int64_t start, modem_state& state)
{
    const Index length = std::min(z.size(), static_cast<Index>(pulse_symbols / state.clock.rate));
    const Index skipped = (z.size() - length) / 2;
    const auto misfit = [&](const modem_state& tried) {
        return demodulate(z.segment(skipped, length), start + skipped, tried).cleaned.misfit;
    };
    double least = misfit(state);
    for (const int direction : { 1, -1 }) {
        // Half a symbol rate away, the clock would not have shown.
        constexpr int most_steps = 4;
        int steps = 0;
        for (; steps < most_steps; ++steps) {
            const modem_state next = alias(state, direction);
            const double missed = misfit(next);
            if (!(missed < least)) {
                break;
            }
            state = next;
            least = missed;
        }
        if (steps > 0) {
            return;
        }
    }
}

} // namespace

demodulation linear_modulation::receive(const waveform_view& z, std::int64_t start) const
{
    demodulation result = demodulate(z, start, d_state);
    const double symbols = static_cast<double>(z.size()) * d_state.clock.rate;
    const double slack = 0.15 * d_state.likelihood + 2 / std::sqrt(symbols);
    if (result.symbols.size() > 0 && result.state.likelihood < d_state.likelihood - slack) {
        demodulation anew = demodulate(z, start, synchronise(z, start, d_state));
        if (anew.state.likelihood > result.state.likelihood + slack / 2) {
            result = std::move(anew);
        }
    }
    // A dense constellation holds the sparser ones, so once it fits it would never be replaced.
    if (result.state.provisional && result.cleaned.reliable) {
        result.state.provisional = false;
        modem_state sparser = result.state;
        classify(z, start, sparser);
        if (sparser.points->points().size() < result.state.points->points().size()) {
            result = demodulate(z, start, sparser);
        }
    }
    modem_state next = result.state;
    if (next.upright) { // as the reference is
        next.carrier = {};
    }
    const double tail = tail_share * result.cleaned.misfit;
    if (next.pulse && !next.pulse->suffices_for(tail)) {
        set_pulse(next, next.pulse->rolloff(), tail);
    }
    result.cleaned.model = std::make_shared<linear_modulation>(std::move(next));
    return result;
}

cleaned_signal linear_modulation::clean(const waveform_view& z, std::int64_t start) const
{
    return receive(z, start).cleaned;
}

std::string linear_modulation::name() const
{
    if (d_state.points == nullptr) {
        return "linear modulation";
    }
    return (d_state.staggered          ? "o"
            : d_state.symbol_turn != 0 ? "pi4"
                                       : "") +
           d_state.points->name();
}

double linear_modulation::tolerable_echo() const
{
    if (!d_state.pulse) { // any echo is interference between its symbols
        return 0;
    }
    // Decisions begin to fail at a deviation of a third of the way to the next point.
    const double distance = d_state.points != nullptr ? d_state.points->least_distance() : 0.5;
    return distance * distance / 18;
}

model_ptr linear_modulation::turned(double phase) const
{
    modem_state state = d_state;
    // An upright constellation settles on the nearest of its own turns.
    state.carrier.phase +=
        state.upright ? std::remainder(phase, two_pi / state.points->symmetry()) : phase;
    return std::make_shared<linear_modulation>(std::move(state));
}

model_ptr linear_modulation::with_other_pulse(double factor) const
{
    const double rolloff = d_state.pulse ? factor * d_state.pulse->rolloff() : 0;
    if (rolloff < 0.05 || rolloff > 1.05) {
        return nullptr;
    }
    modem_state state = d_state;
    set_pulse(state, std::min(rolloff, 1.0), tail_share * state.variance);
    return std::make_shared<linear_modulation>(std::move(state));
}

model_ptr linear_modulation::with_other_carrier(int direction) const
{
    const bool has_aliases = d_state.pulse && d_state.points != nullptr && !d_state.staggered;
    return has_aliases ? std::make_shared<linear_modulation>(alias(d_state, direction)) : nullptr;
}

model_ptr linear_modulation::strongest_term() const
{
    // Square QAM is a sum of QPSK signals, each 6 dB below the last. Other sums pass for a cross.
    constexpr std::size_t points_of_a_sum = 16;
    if (d_state.points == nullptr || d_state.points->points().size() < points_of_a_sum) {
        return nullptr;
    }
    modem_state state = d_state;
    state.points = &qpsk();
    state.variance = 0.25;
    state.likelihood = 0;
    return std::make_shared<linear_modulation>(std::move(state));
}

bool linear_modulation::fits_simpler_signals(const waveform_view& z, std::int64_t start) const
{
    constexpr std::size_t points_of_a_sum = 16; // two QPSK signals
    return !d_state.pulse && d_state.points != nullptr &&
           d_state.points->points().size() >= points_of_a_sum &&
           d_state.points->is_missed_by(demodulate(z, start, d_state).symbols);
}

double linear_modulation::edge_blur(const waveform_view& z, std::int64_t start) const
{
    // Rings, as APSK has, also fit a sum of signals on different carriers.
    if (d_state.points == nullptr || d_state.points->points().size() < 16 ||
        d_state.points->harmonic() != 4) {
        return unknown_inverse_sinr;
    }
    // A box has log(pi e / 6) nats less entropy than Gaussian noise. Noise of power p on its edges
    // gives back 1.04 sqrt(p) - p of that.
    const double lost = std::max(std::log(M_PI * M_E / 6) - d_state.likelihood, 0.0);
    const double blur = std::pow(0.52 - std::sqrt(std::max(0.52 * 0.52 - lost, 0.0)), 2);

    // It has 5 % of its symbols near the origin, and 19 % as near the middle of a quadrant. A sum
    // with PSK in it lies on rings, which crowd these places or miss them.
    const waveform symbols = demodulate(z, start, d_state).symbols;
    const auto share_near = [&](float middle) {
        const auto distances =
            (symbols.real().abs() - middle).square() + (symbols.imag().abs() - middle).square();
        return static_cast<double>((distances < 0.1F && symbols != sample()).count()) /
               count_samples(symbols);
    };
    const double central = share_near(0);
    const double off_centre = share_near(std::sqrt(3.0F / 8));
    return central > 0.02 && central < 0.09 && off_centre > 0.08 && off_centre < 0.3
               ? blur
               : unknown_inverse_sinr;
}

double linear_modulation::rounding_noise() const
{
    const bool is_dense = d_state.points != nullptr && d_state.points->points().size() >= 16;
    return is_dense ? std::pow(d_state.points->least_distance(), 2) / 6 : 0;
}

Index linear_modulation::shortest_window() const
{
    constexpr double symbols = 64;
    const int margins = d_state.pulse ? 2 * d_state.pulse->span() : 0;
    return static_cast<Index>(std::max(symbols + margins, 2.0 * margins) / d_state.clock.rate);
}

modem_state alias(modem_state state, int direction)
{
    // Halfway between two of QPSK's lies pi/4-QPSK.
    const bool halfway = state.points == &qpsk();
    const double step = direction * (halfway ? M_PI_4 : two_pi / state.points->symmetry());
    state.carrier.phase += step * std::fmod(state.clock.at(state.carrier.time), 8);
    state.carrier.rate += step * state.clock.rate;
    state.symbol_turn = halfway ? M_PI_4 - state.symbol_turn : 0;
    return state;
}

model_ptr fit_clock(const waveform_view& z, std::int64_t start, symbol_clock clock)
{
    return std::make_shared<linear_modulation>(synchronise(z, start, on_clock(start, clock)));
}

cleaned_signal
fit_linear_modulation(const waveform_view& z, std::int64_t start, std::optional<symbol_clock> clock)
{
    if (!clock) {
        const modem_state state = classify_symbols(z, start);
        return state.points != nullptr ? linear_modulation(state).clean(z, start)
                                       : cleaned_signal{};
    }
    modem_state state = synchronise(z, start, on_clock(start, *clock));
    fit_pulse(z, start, state);
    cleaned_signal unknown = linear_modulation(state).clean(z, start);
    classify(z, start, state);
    if (state.points == nullptr) {
        return unknown;
    }
    resolve_carrier(z, start, state);
    // Decisions give a better clock and carrier, and those a better pulse.
    state = demodulate(z, start, state).state;
    fit_pulse(z, start, state);
    cleaned_signal decided = linear_modulation(state).clean(z, start);
    // A rectangular pulse is also two of half its length, on the clock's harmonic.
    if (state.pulse->rolloff() == pulse_shape::rectangular &&
        static_cast<double>(z.size()) * clock->rate > 2 * fewest_clock_symbols) {
        cleaned_signal halved = fit_linear_modulation(
            z, start, symbol_clock{ state.clock.rate / 2, state.carrier.rate });
        if (!halved.reliable && state.points == &qpsk()) {
            halved = fit_rails_in_turn(z, start, { state.clock.rate, state.carrier.rate });
        }
        if (halved.reliable && halved.misfit < 1.1 * decided.misfit) {
            return halved;
        }
    }
    return decided.misfit < unknown.misfit ? decided : unknown;
}

cleaned_signal fit_offset_qpsk(const waveform_view& z, std::int64_t start, symbol_clock clock)
{
    modem_state state = on_clock(start, clock);
    state.points = &qpsk();
    state.staggered = true;
    const demodulation first = demodulate(z, start, synchronise(z, start, state));
    if (!may_be_symbols(first.symbols)) { // a tone is offset QPSK whose symbols alternate
        return {};
    }
    state = first.state;
    fit_pulse(z, start, state);
    return linear_modulation(state).clean(z, start);
}

cleaned_signal fit_rails_in_turn(const waveform_view& z, std::int64_t start, symbol_clock clock)
{
    const double offset = strongest_line(rotated(z, 1, -clock.carrier).square().square()).frequency;
    return fit_offset_qpsk(z, start, { clock.rate / 2, clock.carrier + offset / 4 });
}

} // namespace gr::bca
