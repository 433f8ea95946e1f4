// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/resumption.h"

#include "estimation/linear_algebra.h"
#include "tracking/combiner.h"
#include "tracking/identity.h"
#include "tracking/monitor.h"

namespace gr::bca {
namespace {

//! Each transmitter's power, by weighted least squares on the antennas' covariance.
Eigen::VectorXd find_powers(const std::vector<const transmitter*>& known,
                            const matrix& covariance,
                            const matrix& noise)
{
    const matrix whitener = cholesky(loaded(covariance, 1e-6) + noise).whitener();
    const auto whitened = [&](const matrix& one) {
        return times_adjoint(times(whitener, one), whitener);
    };
    matrix shapes(known.size(), covariance.size());
    for (Index k = 0; k < shapes.rows(); ++k) {
        shapes.row(k) = whitened(known[k]->covariance(0)).reshaped().transpose();
    }
    const matrix heard = whitened(covariance - noise).reshaped().transpose();
    return cholesky(loaded(times_adjoint(shapes, shapes), 1e-6))
        .divide(times_adjoint(heard, shapes))
        .real()
        .transpose();
}

//! What the references of `state` will get wrong, beyond what those of `before` did.
matrix reference_errors(const estimate& state, const estimate& before)
{
    matrix errors = matrix::Zero(state.antennas(), state.antennas());
    for (int k = 0; k < state.size(); ++k) {
        const transmitter& one = state.transmitters[k];
        const bool stays =
            std::any_of(before.transmitters.begin(), before.transmitters.end(),
                        [&](const transmitter& other) { return other.id == one.id; });
        double misfit = stays ? 0 : one.fit.misfit;
        // A limiter passes noise on, and nulling another transmitter lets more of that through.
        if (!one.fit.model->has_symbols() && state.filter.lags.size() == 1) {
            const auto weights = state.filter.weights.row(k);
            misfit = std::max(misfit,
                              times_adjoint(times(weights, before.noise[0]), weights)(0, 0).real());
        }
        errors += misfit * one.covariance(0);
    }
    return errors;
}

} // namespace

std::optional<adaptation> resume(const estimate& before,
                                 const std::vector<transmitter>& paused,
                                 const window& samples,
                                 const tracking_settings& settings)
{
    if (before.is_moving() || before.count_unreliable() > 0 || before.noise_memory == 0 ||
        samples.length() < 8 * before.antennas() || (before.size() == 0 && paused.empty())) {
        return std::nullopt;
    }
    std::vector<const transmitter*> known;
    for (const auto* list : { &before.transmitters, &paused }) {
        for (const transmitter& one : *list) {
            if (one.fit.reliable && one.memory > 0) {
                known.push_back(&one);
            }
        }
    }
    const matrix covariance =
        gram(samples.centred(before.dc.terms[0])) / std::max(samples.kept().sum(), 1.0F);
    const Eigen::VectorXd powers = find_powers(known, covariance, before.noise[0]);

    estimate state = before;
    state.transmitters.clear();
    bool differs = false;
    for (int k = 0; k < powers.size(); ++k) {
        // Within 2 dB of what it was, or else 10 dB down.
        const bool is_on = powers(k) > 0.63 && powers(k) < 1.6;
        if (!is_on && !(std::abs(powers(k)) < 0.1)) {
            return std::nullopt;
        }
        differs = differs || is_on != (k < before.size());
        if (is_on) {
            state.transmitters.push_back(*known[k]);
        }
    }
    if (!differs || state.size() > state.antennas()) {
        return std::nullopt;
    }
    state.correlation.setZero(state.size(), state.size());
    for (int k = 0; k < state.size(); ++k) {
        state.correlation(k, k) = state.transmitters[k].autocorrelation(0);
    }
    state.filter = design_filter(state, 0, settings.filter_limits);
    state.noise[0] += reference_errors(state, before);
    estimate prior = state;
    prior.noise_memory = 0;
    // The known channels give the filter at once, unless it has yet to learn their echoes together.
    const int most_rounds = state.reach() > 0 ? 2 : 1;
    adaptation result = adapt(
        prior, samples, { static_cast<double>(samples.length()), false, most_rounds }, settings);
    if (result.count == 0 || result.state.is_moving() || result.state.count_unreliable() > 0 ||
        !leaves_only_noise(state, result, 0)) {
        return std::nullopt;
    }
    const std::vector<int> matches =
        match_directions(result.state, state.transmitters, samples.middle());
    for (int k = 0; k < state.size(); ++k) {
        if (matches[k] != k || result.references[k].model->fits_simpler_signals(
                                   result.cleaned_outputs.col(k), samples.start)) {
            return std::nullopt;
        }
    }
    return result;
}

} // namespace gr::bca
