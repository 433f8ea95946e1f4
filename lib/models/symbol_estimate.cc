// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/symbol_estimate.h"

#include "estimation/significance.h"
#include "models/constant_envelope.h"
#include "models/decision_loop.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

namespace {

// What -90 dB of rounding leaves.
constexpr double least_variance = 1e-9;
// Decisions are reliable while they move with the sample by less than this share: up to a symbol
// error rate of a few per cent.
constexpr double reliable_derivative = 0.3;

//! Noise has half its power in quadrature to BPSK. One rail of GMSK or QAM leaves the other there.
bool has_second_rail(const waveform& symbols, double noise)
{
    constexpr double phase_noise = 0.05; // 13 degrees
    const double count = std::max(count_samples(symbols), 1.0);
    const double chance = gaussian_quantile(costly_alarm) / std::sqrt(2 * count);
    return symbols.imag().square().sum() / count > noise * (0.5 + chance) + phase_noise;
}

void decide_symbols(const modem_state& state,
                    const matched_symbols& symbols,
                    Index edge,
                    symbol_estimate& result)
{
    const constellation& points = *state.points;
    const double variance = state.variance;
    decisions decided =
        decide(points, symbols.on_time, symbols.late,
               { variance, result.gain, state.wanders ? phase_chunk : quiet_chunk, edge });
    const kernels::decision_sums& sums = decided.sums;
    const double count = std::max(sums.count, 1.0);

    const double scale =
        std::clamp(sums.along.real() / (sums.power + sums.uncertainty + 1e-30), 0.5, 2.0);
    const double noise = (sums.error + sums.uncertainty) / count;
    // Against too small a variance, one symbol on a boundary would turn the reference round.
    const double derivative = sums.uncertainty / (count * std::max(variance, noise));
    result.variance = std::clamp(noise, least_variance, 10.0);
    const bool soft = derivative > 0.01 || noise > points.errorless_variance();
    result.settled = !soft || (std::abs(std::log(noise / variance)) < 0.1 + 2 / std::sqrt(count) &&
                               (scale - 1) * (scale - 1) < noise / 16);
    const double density =
        soft ? sums.log_density / count - std::log(variance) : -1 - std::log(result.variance);
    result.likelihood = density - std::log(static_cast<double>(points.points().size())) +
                        std::log(result.power / (result.gain * result.gain)) + 1;
    result.evidence = result.likelihood * count;
    const bool is_real = points.symmetry() == 2; // then one rail makes all the errors
    // Far below the noise, decisions hardly move with the sample either.
    result.reliable =
        derivative * std::max(variance, 1.0) * (is_real ? 2 : 1) < reliable_derivative &&
        result.settled && result.evidence > chance_gain(4, harmful_alarm) &&
        !(is_real && has_second_rail(decided.symbols, noise));
    result.gain *= scale;
    decided.expected -= static_cast<float>(derivative) * decided.symbols;
    result.extrinsic = std::move(decided.expected);
}

} // namespace

symbol_estimate
estimate_symbols(const modem_state& state, const matched_symbols& symbols, Index edge, double gain)
{
    symbol_estimate result;
    const auto inside = symbols.on_time.segment(edge, symbols.on_time.size() - 2 * edge);
    result.count = std::max(count_samples(inside), 1.0);
    result.power = std::max(energy(inside) / result.count, 1e-30);
    if (state.points == nullptr) {
        cleaned_signal envelope = constant_envelope()->clean(symbols.on_time, 0);
        result.gain = envelope.gain;
        result.variance = envelope.inverse_sinr;
        result.evidence = envelope.evidence;
        result.extrinsic = std::move(envelope.reference);
        return result;
    }
    result.gain = gain;
    if (gain == 0) {
        // The filter's gain is known better than a few symbols' power can tell it.
        const double power = result.power / (1 + state.variance);
        const double scatter =
            (state.points->kurtosis() + 1 + 2 * state.variance + (state.staggered ? 1 : 0)) /
            result.count;
        result.gain = (power - 1) * (power - 1) < 16 * scatter ? 1 : std::sqrt(power);
    }
    decide_symbols(state, symbols, edge, result);
    return result;
}

} // namespace gr::bca
