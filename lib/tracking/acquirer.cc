// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/acquirer.h"

#include "estimation/carriers.h"
#include "estimation/linear_algebra.h"
#include "estimation/work.h"
#include "models/recognition.h"
#include "models/varying_power.h"
#include "tracking/candidates.h"
#include "tracking/carrier_motion.h"
#include "tracking/combiner.h"
#include "tracking/echoes.h"
#include "tracking/identity.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"
#include "tracking/noise_motion.h"
#include "tracking/pulse_fit.h"
#include "tracking/references.h"
#include "tracking/single_rail.h"

#include <functional>
#include <numeric>
#include <optional>

namespace gr::bca {
namespace {

constexpr int settling_rounds = 8;

//! The log-likelihood a sample, up to a constant: how sharp the outputs are, and how unlike.
double likelihood(const adaptation& result)
{
    std::vector<int> modelled;
    double sum = 0;
    for (int k = 0; k < result.state.size(); ++k) {
        if (result.state.transmitters[k].is_modelled()) {
            modelled.push_back(k);
            sum -= std::log(result.references[k].misfit);
        }
    }
    const matrix scatter = gram(result.cleaned_outputs)(modelled, modelled);
    return sum + cholesky(scatter).log_determinant() -
           scatter.diagonal().real().array().log().sum();
}

//! Whether some dense constellation only fits a simpler one, with DC or with another.
bool has_sum(const adaptation& result)
{
    for (int k = 0; k < result.state.size() && result.count > 0; ++k) {
        const cleaned_signal& one = result.references[k];
        if (one.reliable &&
            one.model->fits_simpler_signals(result.cleaned_outputs.col(k), result.samples.start)) {
            return true;
        }
    }
    return false;
}

//! Whether an output without a model only holds what echoes or motion make of another.
bool counts_one_twice(const adaptation& result)
{
    return result.state.crosstalk.largest_share > 0.5 ||
           has_noise_like_echo(result.state, result.cleaned_outputs);
}

class acquisition
{
public:
    acquisition(const estimate& start, const window& samples, const tracking_settings& settings)
        : d_settings(settings), d_present(adapt(start, samples, { 0, true }, settings))
    {
    }

    const adaptation& present() const { return d_present; }

    //! Takes in the reliable candidates or else the clearest. Returns whether any stayed.
    bool add(std::vector<candidate> found)
    {
        estimate state = d_present.state;
        std::vector<cleaned_signal> references = d_present.references;
        // Cancelling some makes the rest easier to find, unless the samples are too few for that.
        constexpr double enough_to_cancel = 256;
        const bool any_reliable =
            !found.empty() && found[0].cleaned.reliable && d_present.count >= enough_to_cancel;
        double least_evidence = 0;
        for (const candidate& one : found) {
            least_evidence = std::max(
                least_evidence, d_present.count >= enough_to_cancel ? one.cleaned.evidence / 3 : 0);
        }
        for (candidate& one : found) {
            // Cancelling would also take away what correlated symbols have in common.
            constexpr double fair_misfit = 0.2;
            const bool has_clear_symbols =
                one.cleaned.model->is_at_symbol_rate() && one.cleaned.misfit < fair_misfit;
            if (state.size() < state.antennas() &&
                (one.cleaned.reliable || has_clear_symbols ||
                 (!any_reliable && one.cleaned.evidence >= least_evidence)) &&
                (is_known_carrier(one.source, one.output) ||
                 !is_copy(one.cleaned.reference, references))) {
                if (one.source.id == 0) {
                    follow_strongest_path(one.cleaned.reference, d_present);
                }
                state.transmitters.push_back(std::move(one.source));
                references.push_back(std::move(one.cleaned));
            }
        }
        const int before = d_present.state.size();
        if (state.size() == before) {
            return false;
        }
        settle(std::move(state), std::move(references));
        improve_models(false);
        return d_present.state.size() > before;
    }

    //! Finds transmitters, one round after another, in what the earlier ones leave.
    //! Only a reclassification seeks those under the noise beside others that are clear.
    void search(bool reclassifying)
    {
        while (d_present.count > 0 && !is_overworked() &&
               !leaves_white_noise(d_present, reclassifying) &&
               add(find_new(d_present, d_settings))) {
        }
    }

    //! Better outputs may show sharper models, and those give better outputs.
    //! Close fits of known transmitters are only questioned in a reclassification.
    void improve_models(bool reclassifying)
    {
        constexpr int most_rounds = 4;
        constexpr double clear_gain = 0.9;
        d_recognised.resize(d_present.state.size(), std::numeric_limits<double>::infinity());
        for (int round = 0; round < most_rounds && d_present.count > 0 && !is_overworked();
             ++round) {
            std::vector<cleaned_signal> references = d_present.references;
            bool changed = false;
            bool split = false;
            for (int k = 0; k < d_present.state.size(); ++k) {
                constexpr double close_misfit = 0.03;
                if (!reclassifying && d_present.state.transmitters[k].id != 0 &&
                    references[k].reliable &&
                    (references[k].misfit < close_misfit ||
                     d_present.state.transmitters[k].memory > 4 * d_present.count)) {
                    continue;
                }
                if (auto term =
                        split ? std::nullopt : find_strongest_term(d_present, k, d_settings)) {
                    references[k] = std::move(*term);
                    changed = split = true; // one at a time, or two sums would give the same term
                } else if (auto rail =
                               split ? std::nullopt : find_single_rail(d_present, k, d_settings)) {
                    references[k] = std::move(*rail);
                    changed = split = true;
                } else if (auto other_pulse =
                               pulse_is_due(k) ? refit_pulse(d_present, k) : std::nullopt) {
                    references[k] = std::move(*other_pulse);
                    changed = true;
                } else if (!is_final(references[k]) &&
                           references[k].misfit < clear_gain * d_recognised[k]) {
                    d_recognised[k] = references[k].misfit;
                    cleaned_signal other =
                        recognise_usable(d_present.cleaned_outputs.col(k), d_present.samples.start);
                    if (is_better(other, references[k])) {
                        references[k] =
                            turned_like(std::move(other), d_present.cleaned_outputs.col(k));
                        changed = true;
                    }
                }
            }
            if (!changed) {
                break;
            }
            settle(d_present.state, std::move(references));
        }
        drop_false_ones();
    }

    //! Adds the signals that have no model, and tells who is who.
    adaptation finish(const std::vector<transmitter>& known, double fresh) const
    {
        if (d_present.count == 0) {
            return d_present;
        }
        // Each echo of such a signal fills a direction of its own.
        for (int noise_like =
                 count_moving_noise_like(d_present, d_present.samples, d_settings.remove_dc);
             ; --noise_like) {
            estimate state = with_noise_like(noise_like, known);
            identify(state, known, static_cast<double>(d_present.samples.start));
            adaptation result = adapt(state, d_present.samples, { fresh }, d_settings);
            if (noise_like < 2 || !counts_one_twice(result)) {
                return result;
            }
        }
    }

private:
    estimate with_noise_like(int count, const std::vector<transmitter>& known) const
    {
        estimate state = d_present.state;
        if (count == 0) {
            state.carrier_share = 0;
            state.carrier_frequencies.clear();
            return state;
        }
        // A filter can join two AM stations' carriers into one, and leave their messages beside it.
        std::vector<cleaned_signal> references = d_present.references;
        for (int k = 0; k < state.size() && !state.is_moving(); ++k) {
            const auto z = d_present.cleaned_outputs.col(k);
            transmitter& one = state.transmitters[k];
            // FM that has been heard apart from those carriers only pauses.
            constexpr double telling_memory = 512;
            const bool beside_am = state.has_steady_carriers() &&
                                   !references[k].model->has_symbols() && is_carrier(z) &&
                                   (one.id == 0 || one.memory < telling_memory);
            if (beside_am || is_modulated_carrier(references[k], z, 0.2)) {
                one.channel = { {}, { one.signature(d_present.samples.middle()) }, {} };
                one.fit = {};
                references[k] = {};
            }
        }
        constexpr double unmeasured = 1e-3; // keeps the regression off a carrier that may be there
        state.carrier_share = std::max(state.carrier_share, unmeasured);

        const int size = state.size() + count;
        for (const transmitter& one : known) { // so that they stay near where they were
            const auto is_same = [&](const transmitter& other) { return other.id == one.id; };
            if (!one.is_modelled() && state.size() < size &&
                std::none_of(state.transmitters.begin(), state.transmitters.end(), is_same)) {
                state.transmitters.push_back(one);
            }
        }
        state.transmitters.resize(size);
        references.resize(size);
        const adaptation wider = relearn(std::move(state), std::move(references));
        return wider.count > 0 ? wider.state : d_present.state;
    }

    //! A model that decides its symbols cannot be bettered.
    static bool is_final(const model_fit& fit)
    {
        constexpr double exact_misfit = 0.01;
        return fit.reliable && fit.model->has_symbols() && fit.misfit < exact_misfit;
    }

    //! Whether an output has gained 3 dB since its pulse was last fitted. Takes note if so.
    bool pulse_is_due(int k)
    {
        d_pulse_fitted.resize(d_present.state.size(), std::numeric_limits<double>::infinity());
        const cleaned_signal& one = d_present.references[k];
        const bool is_due = one.reliable &&
                            d_present.state.transmitters[k].channel.lags.size() > 1 &&
                            2 * one.misfit < d_pulse_fitted[k];
        d_pulse_fitted[k] = is_due ? one.misfit : d_pulse_fitted[k];
        return is_due;
    }

    //! For references of which the last may be new.
    adaptation relearn(estimate state, std::vector<cleaned_signal> references) const
    {
        for (transmitter& one : state.transmitters) {
            if (one.channel.terms.empty()) {
                one.channel.terms = { matrix::Zero(state.antennas(), 1) };
            }
        }
        state.correlation.setZero(state.size(), state.size());
        state.noise_memory = 0;
        const fit_plan plan{ find_echoes(state, d_present.samples, references, d_settings),
                             state.degree(), 0 };
        return learn(state, d_present.samples, std::move(references), plan, d_settings);
    }

    void settle(estimate state, std::vector<cleaned_signal> references)
    {
        const adaptation first = relearn(std::move(state), std::move(references));
        if (first.count > 0) {
            d_present =
                adapt(first.state, first.samples,
                      { 0, first.state.reach() > 0 || first.state.is_moving(), settling_rounds },
                      d_settings);
        }
    }

    void drop_false_ones()
    {
        std::vector<int> order(d_present.state.size());
        std::iota(order.begin(), order.end(), 0);
        // Of two that have become the same, the one that was found first stays.
        const auto rank = [&](int k) { return d_present.references[k].misfit * (1 + 0.01 * k); };
        std::stable_sort(order.begin(), order.end(),
                         [&](int a, int b) { return rank(a) < rank(b); });
        std::vector<int> kept;
        std::vector<cleaned_signal> references;
        for (const int k : order) {
            const cleaned_signal& one = d_present.references[k];
            const auto z = d_present.cleaned_outputs.col(k);
            if (is_plausible(one, static_cast<double>(order.size())) && suits(one, z) &&
                !is_modulated_carrier(one, z, 0.4) &&
                !(d_settings.remove_dc && is_drifting_dc(z)) &&
                ((one.reliable && is_known_carrier(d_present.state.transmitters[k], z)) ||
                 !(is_copy(z, references) || is_copy(one.reference, references)))) {
                kept.push_back(k);
                references.push_back(one);
            }
        }
        if (kept.size() < order.size()) {
            estimate state = d_present.state;
            state.select(kept);
            d_recognised.clear();
            d_pulse_fitted.clear();
            settle(std::move(state), std::move(references));
        }
    }

    const tracking_settings& d_settings;
    adaptation d_present;
    std::vector<double> d_recognised;   //!< each output's misfit when its model was last sought
    std::vector<double> d_pulse_fitted; //!< the same for its pulse
};

//! With those transmitters alone that pass a test.
template <typename Test>
estimate only(estimate state, const Test& passes)
{
    std::vector<int> chosen;
    for (int k = 0; k < state.size(); ++k) {
        if (passes(state.transmitters[k])) {
            chosen.push_back(k);
        }
    }
    state.noise_memory = static_cast<int>(chosen.size()) < state.size() ? 0 : state.noise_memory;
    state.select(chosen);
    return state;
}

} // namespace

adaptation acquire(const estimate& before,
                   const std::vector<transmitter>& known,
                   const window& samples,
                   const tracking_settings& settings)
{
    const estimate empty = only(before, [](const transmitter&) { return false; });
    acquisition work(empty, samples, settings);
    if (work.present().count > 0) {
        work.add(find_known(known, samples, empty.dc.terms[0], settings));
        work.search(false);
    }
    return work.finish(known, static_cast<double>(samples.length()));
}

adaptation
reclassify(const estimate& state, const window& samples, const tracking_settings& settings)
{
    const int modelled = state.count_modelled();
    acquisition improved(only(state, std::mem_fn(&transmitter::is_modelled)), samples, settings);
    improved.improve_models(true);
    improved.search(true);
    const estimate& found = improved.present().state;
    const bool has_noise_like = modelled < state.size() && !state.has_varying_power();
    const bool was_sum = has_sum(improved.present());
    if (!is_overworked() && (has_noise_like || was_sum || found.count_unreliable() > 0)) {
        // A poor fit may be a local maximum, which only a fresh search leaves.
        constexpr double clear_misfit = 0.05;
        double best = 1;
        for (const transmitter& one : found.transmitters) {
            best = std::min(best, found.size() > 1 ? one.fit.misfit : 0);
        }
        const auto is_kept = [&](const transmitter& one) {
            return !was_sum &&
                   one.fit.misfit <= std::max(best, one.fit.reliable ? clear_misfit : 0);
        };
        estimate start = only(found, is_kept);
        // Beside carriers, the window's mean is theirs.
        const estimate empty = found.has_carriers() ? found : empty_estimate(samples, settings);
        start.dc = empty.dc;
        start.dc.terms.resize(found.dc.terms.size(), 0 * empty.dc.terms[0]);
        start.dc_memory = empty.dc_memory;
        start.filter = design_filter(start, samples.middle(), settings.filter_limits);
        acquisition anew(start, samples, settings);
        anew.search(true);
        // Nats a sample. Poor fits scatter by more than 1 dB, but one more transmitter is no
        // scatter.
        const double clear_gain = anew.present().state.size() > found.size() ? 0.05 : 0.5;
        if (likelihood(anew.present()) >
            likelihood(improved.present()) +
                (was_sum && !has_sum(anew.present()) ? -clear_gain : clear_gain)) {
            return anew.finish(state.transmitters, 0);
        }
    }
    // What tells signals of varying power apart may not show again in any one window.
    const int noise_like = state.size() - modelled;
    // Nor does a new fit count against that if it is faint, or only fits a carrier beside AM.
    int sure = 0;
    for (int k = 0; k < found.size(); ++k) {
        const transmitter& one = found.transmitters[k];
        const bool may_be_am =
            state.has_steady_carriers() && !one.fit.model->has_symbols() &&
            (!one.fit.reliable || is_carrier(improved.present().cleaned_outputs.col(k)));
        sure += one.id == 0 && (one.fit.is_faint() || may_be_am) ? 0 : 1;
    }
    // Moving stations fill further directions, which may have passed for transmitters.
    const int stations = noise_like > 1 && state.has_carriers()
                             ? count_moving_carriers(improved.present(), samples)
                             : 0;
    if (noise_like > 1 && (stations == 0 || stations == noise_like) &&
        (state.has_varying_power() || state.crosstalk.exists()) && sure == modelled &&
        found.reach() == state.reach() &&
        count_moving_noise_like(improved.present(), samples, settings.remove_dc) <= noise_like) {
        adaptation kept = adapt(state, samples, {}, settings);
        if (kept.count == 0 || !has_noise_like_echo(kept.state, kept.cleaned_outputs)) {
            return kept;
        }
    }
    return improved.finish(state.transmitters, 0);
}

} // namespace gr::bca
