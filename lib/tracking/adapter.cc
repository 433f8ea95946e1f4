// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/adapter.h"

#include "estimation/work.h"
#include "tracking/combiner.h"
#include "tracking/crosstalk.h"
#include "tracking/echoes.h"
#include "tracking/interpolated_window.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"
#include "tracking/noise_motion.h"
#include "tracking/slow_carriers.h"

namespace gr::bca {
namespace {

//! From lag 0. The taper and the missing products keep it positive definite.
column_vector autocorrelate(const waveform& reference, int reach)
{
    waveform tapered = reference;
    weigh(tapered, tukey_window(reference.size(), 0.1));
    const waveforms storage = padded(tapered, reach);
    const signal_set now = signal_set(storage).part(reach, reference.size());
    const column_vector sums = cross_sum(now, now.delays(0, reach)).transpose();
    return sums / (sums(0).real() + 1e-30);
}

//! The noise and the references' spectra, over the estimate's memory.
void update_moments(adaptation& result, double fresh, const tracking_settings& settings)
{
    estimate& state = result.state;
    const double share = result.count / (result.count + state.noise_memory);
    const int filter_span = filter_lags(state, settings.filter_limits).size() - 1;
    const std::vector<matrix> noise = measure_noise(result.residual, result.count, filter_span);
    const matrix zero = matrix::Zero(state.antennas(), state.antennas());
    // Lags that only one of the two has would not be positive definite with the others.
    const bool alike = state.noise.size() == noise.size();
    state.noise.resize(noise.size(), zero);
    for (std::size_t lag = 0; lag < noise.size(); ++lag) {
        state.noise[lag] += (alike ? share : 1) * (noise[lag] - state.noise[lag]);
    }
    // What rounding leaves of DC must not pass for a quiet antenna's signal.
    const Eigen::VectorXd floor = 1e-12 * state.dc.terms[0].col(0).cwiseAbs2().array() +
                                  1e-12 * state.noise[0].trace().real();
    state.noise[0].diagonal() = state.noise[0].diagonal().real().cwiseMax(floor);
    state.noise_memory += fresh;

    for (int k = 0; k < state.size(); ++k) {
        transmitter& source = state.transmitters[k];
        if (!source.is_modelled()) {
            source.autocorrelation = column_vector::Ones(1);
            continue;
        }
        const int reach = state.reach() > 0 ? filter_span + source.channel.lags.size() : 0;
        column_vector shape = reach > 0 ? autocorrelate(result.references[k].reference, reach)
                                        : column_vector::Ones(1);
        if (source.autocorrelation.size() == shape.size() && share < 1) {
            shape =
                share * shape + (1 - share) * source.autocorrelation / source.autocorrelation(0);
        }
        source.autocorrelation = shape * std::max(state.correlation(k, k).real(), 1e-9);
    }
}

//! A delay may be the channel's or the signal's own, and in a moving channel no memory holds the
//! two apart. So the reference is drawn, too slowly to show, toward the path that it is nearest to.
void keep_in_step(waveform& reference, const transmitter& source, double time)
{
    constexpr double loop_gain = 0.1;
    constexpr double longest_step = 0.03; // samples: -35 dB at three samples a symbol
    const Eigen::Array3d powers =
        source.response(source.channel.at(time), -1, 3).colwise().squaredNorm();
    const double late =
        (powers(2) - powers(0)) / (2 * std::abs(2 * powers(1) - powers(0) - powers(2)) + 1e-30);
    const Index inside = reference.size() - 2;
    waveform slope = reference.head(inside) - reference.tail(inside);
    keep_known(slope, reference.segment(1, inside));
    keep_known(slope, reference.head(inside));
    keep_known(slope, reference.tail(inside));
    reference.segment(1, inside) +=
        static_cast<float>(std::clamp(loop_gain * late, -longest_step, longest_step) / 2) * slope;
}

//! Of one output's last samples: the power that its reference leaves.
double power_left(const waveform_view& z, const cleaned_signal& cleaned)
{
    const auto reference = cleaned.reference.tail(z.size());
    waveform rest = z - sample(inner(z, reference) / (energy(reference) + 1e-30)) * reference;
    keep_known(rest, reference);
    keep_known(rest, z);
    return mean_power(rest);
}

//! By what factor the interference could rise before decisions fail, at the end of the window.
double decision_margin(const adaptation& result, Index fresh)
{
    double least = std::numeric_limits<double>::infinity();
    for (int k = 0; k < result.state.size(); ++k) {
        const cleaned_signal& one = result.references[k];
        const Index last = std::min(fresh / 3 + one.margin, one.reference.size());
        least = std::min(
            least, one.reliable && one.model->has_pulses()
                       ? one.model->tolerable_echo() /
                             (2 * power_left(result.cleaned_outputs.col(k).tail(last), one) + 1e-30)
                       : 0);
    }
    return least;
}

//! Better outputs would get the same decisions, so the references stay and only their fits change.
void replace_last_outputs(adaptation& result, const waveforms& later)
{
    for (int k = 0; k < result.state.size(); ++k) {
        auto z = result.cleaned_outputs.col(k);
        cleaned_signal& one = result.references[k];
        const double before = power_left(z, one);
        z.tail(later.rows()) = later.col(k);
        const double ratio = std::min(power_left(z, one) / (before + 1e-30), 1 / one.misfit);
        one.misfit *= ratio;
        one.inverse_sinr *= ratio;
        result.state.transmitters[k].fit = static_cast<const model_fit&>(one);
    }
}

//! Whether no output has moved by enough to clean better, judged by its last samples.
bool stands_still(const adaptation& result, const waveforms& after)
{
    // A twentieth of the misfit is 0.2 dB. Weak models get more from small changes than it shows.
    constexpr double share = 0.05;
    constexpr double largest_misfit = 0.05;
    for (int k = 0; k < result.state.size(); ++k) {
        const model_fit& fit = result.references[k];
        const auto before = result.cleaned_outputs.col(k);
        if (fit.model && energy(after.col(k) - before.tail(after.rows())) >
                             share * std::min(fit.misfit, largest_misfit) * energy(before)) {
            return false;
        }
    }
    return true;
}

} // namespace

std::pair<Index, Index> longest_stretch(const waveform_view& z)
{
    // What one impulse costs through the longest filter.
    constexpr Index longest_gap = 2 * longest_reach + 4;
    std::pair<Index, Index> best{ 0, z.size() };
    if (count_samples(z) == static_cast<double>(z.size())) {
        return best;
    }
    for (Index n = 0, begin = 0, last = -longest_gap - 1, longest = 0; n < z.size(); ++n) {
        if (z(n) != sample()) {
            begin = n - last > longest_gap ? n : begin;
            last = n;
            if (n + 1 - begin > longest) {
                longest = n + 1 - begin;
                best = { begin, longest };
            }
        }
    }
    return best;
}

void forget_around_gaps(waveform& reference, const waveform_view& z)
{
    // A model bridges shorter ones.
    constexpr Index shortest_gap = 3;
    if (count_samples(z) == static_cast<double>(z.size())) {
        return;
    }
    for (Index n = 0, begin = 0; n <= z.size(); ++n) {
        if (n == z.size() || z(n) != sample()) {
            if (const Index gap = n - begin; gap >= shortest_gap) {
                const Index spread = std::min<Index>(gap, longest_reach) / 2;
                const Index first = std::max<Index>(begin - spread, 0);
                reference.segment(first, std::min(n + spread, z.size()) - first).setZero();
            }
            begin = n + 1;
        }
    }
}

cleaned_signal clean(const signal_model& model, const waveform_view& z, instant start)
{
    return clean_usable(
        z, start, [&](const waveform_view& part, instant at) { return model.clean(part, at); });
}

waveforms
usable_outputs(const estimate& state, const window& samples, const tracking_settings& settings)
{
    const int reach = state.filter.lags.reach();
    const auto outputs_of = [&](const window& part, const Eigen::ArrayXf& kept) {
        waveforms z = outputs(state, part, settings.filter_limits);
        weigh(z, kept);
        return z;
    };
    if (reach == 0 || samples.length() == 0 || samples.kept().minCoeff() > 0) {
        return outputs_of(samples, samples.kept(reach));
    }
    const interpolated_window filled(samples, state.dc.at(samples.middle()));
    return outputs_of(filled.samples(), filled.samples().kept(reach));
}

std::vector<lag_range> channel_lags(const estimate& state)
{
    std::vector<lag_range> lags;
    lags.reserve(state.size());
    for (const transmitter& one : state.transmitters) {
        lags.push_back(one.channel.lags);
    }
    return lags;
}

adaptation learn(const estimate& prior,
                 const window& samples,
                 std::vector<cleaned_signal> references,
                 const fit_plan& plan,
                 const tracking_settings& settings)
{
    adaptation result{
        fit_channels(prior, samples, references, plan, settings), samples, std::move(references), {}
    };
    result.remembered = plan.remembered;
    if (result.count > 0) {
        result.state.noise_memory *= prior.crosstalk.paths.degree() > 0 ? 0 : 1;

        hold_noise_still(result, result.state.size() - result.state.count_modelled(), samples);
        update_moments(result, plan.fresh, settings);
        if (result.state.count_modelled() < result.state.size()) {
            result.state = follow_noise_like(result, plan.fresh, settings.remove_dc);
        }
        release_carriers(result, samples.middle());
        result.state.crosstalk = {}; // it belongs to the last filter
        result.state.filter =
            design_filter(result.state, static_cast<double>(samples.end()), settings.filter_limits);
    }
    return result;
}

adaptation adapt(const estimate& prior,
                 const window& samples,
                 const adaptation_plan& plan,
                 const tracking_settings& settings)
{
    waveforms z = usable_outputs(prior, samples, settings);
    adaptation result{ { prior, {}, 0 }, samples, {}, {} };
    for (int round = 1;; ++round) {
        const estimate& latest = result.state;
        std::vector<cleaned_signal> references(latest.size());
        for (int k = 0; k < latest.size(); ++k) {
            if (const model_ptr& model = latest.transmitters[k].fit.model) {
                references[k] = clean(*model, z.col(k), samples.start);
                if (round == 1 && plan.fresh > 0 && prior.is_moving() &&
                    prior.transmitters[k].channel.lags.size() > 1 && samples.length() > 2) {
                    keep_in_step(references[k].reference, prior.transmitters[k], samples.middle());
                }
            }
        }
        const int degree = latest.degree();
        const fit_plan fit{ plan.find_echoes && round == 1
                                ? find_echoes(latest, samples, references, settings)
                                : channel_lags(latest),
                            degree, plan.fresh, plan.remembered };
        result = learn(prior, samples, std::move(references), fit, settings);
        result.cleaned_outputs = std::move(z);
        if (result.count == 0 ||
            (round == plan.most_rounds && result.state.count_modelled() == result.state.size())) {
            return result;
        }
        // A moving channel's older samples were fitted before, and hardly change.
        const auto fresh = static_cast<Index>(plan.fresh);
        if (round == 1 && prior.is_moving() && fresh > 0 &&
            (plan.remembered > 0 || 3 * fresh < 2 * samples.length()) &&
            result.state.count_modelled() == result.state.size()) {
            const waveforms later = usable_outputs(
                result.state, samples.part(samples.end() - fresh, samples.end()), settings);
            result.decision_margin = decision_margin(result, fresh);
            if (result.decision_margin > 1) {
                replace_last_outputs(result, later);
                return result;
            }
            if (result.state.degree() <= degree && stands_still(result, later)) {
                return result;
            }
        }
        z = usable_outputs(result.state, samples, settings);
        if (round == plan.most_rounds || (round > 1 && is_overworked()) ||
            (stands_still(result, z) && result.state.degree() <= degree)) {
            break;
        }
    }
    estimate& state = result.state;
    state.crosstalk = measure_crosstalk(state, z, samples.start, settings.filter_limits);
    if (state.crosstalk.exists()) {
        state.filter = cancel_crosstalk(state.filter, state.crosstalk);
        z = usable_outputs(state, samples, settings);
    }
    for (int k = 0; k < result.state.size(); ++k) {
        if (transmitter& one = result.state.transmitters[k]; !one.is_modelled()) {
            result.cleaned_outputs.col(k) = z.col(k);
            one.noise_like = describe_noise_like(result.state, k, z, plan.fresh);
        }
    }
    return result;
}

} // namespace gr::bca
