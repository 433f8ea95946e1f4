// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/monitor.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "models/constant_envelope.h"
#include "tracking/change_detector.h"
#include "tracking/combiner.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"

namespace gr::bca {
namespace {

// A filter on the wanted signal is mild if it stays within this many samples.
constexpr int mild_reach = 8;

//! What a model leaves of its output, where it knows the signal.
waveform model_residual(const adaptation& result, int k)
{
    const cleaned_signal& cleaned = result.references[k];
    const auto z = result.cleaned_outputs.col(k);
    const complex gain = inner(z, cleaned.reference) / (energy(cleaned.reference) + 1e-30);
    waveform residual = z - sample(gain) * cleaned.reference;
    keep_known(residual, z);
    keep_known(residual, cleaned.reference);
    return residual;
}

struct local_power {
    double ratio; //!< of the mean power in a part to that in the whole
    double count; //!< samples in the part
};

local_power compare_part(const waveform_view& signal, Index begin, Index length)
{
    const auto part = signal.segment(begin, length);
    const double count = count_samples(part);
    const double whole = mean_power(signal);
    return { count > 0 && whole > 0 ? energy(part) / (count * whole) : 1, count };
}

//! By how much a mean of `count` independent powers may exceed its expectation, and not be news.
double tolerance(double count, double allowed)
{
    return allowed * chance_gain(count, harmful_alarm) / std::max(count, 0.5);
}

//! The share of the residual that no filter on the reference within `reach` explains.
double unfiltered_share(const waveform& residual, const waveform& reference, int reach)
{
    const waveforms storage = padded(reference, reach);
    const signal_set delays =
        signal_set(storage).part(reach, reference.size()).delays(-reach, reach);
    const double explained =
        cholesky(loaded(gram(delays), 1e-6))
            .innovations(cross_sum(signal_set(waveform_view(residual)), delays))
            .squaredNorm();
    const double chance =
        static_cast<double>(delays.size()) / std::max(count_samples(residual), 1.0);
    return std::clamp((1 - explained / (energy(residual) + 1e-30)) / (1 - std::min(chance, 0.9)),
                      0.0, 1.0);
}

//! Whether the residual is sub-Gaussian, as that of a hidden transmitter is.
bool hides_a_transmitter(const waveform& residual, const waveform& reference)
{
    // Along the reference, since a constant envelope leaves nothing across it. The mean is what a
    // transmitter's own oscillator leaks.
    const double count = std::max(count_samples(residual), 1.0);
    const waveform rest =
        (residual != sample())
            .select(residual - residual.sum() / static_cast<float>(count), sample());
    const Eigen::ArrayXf along =
        (rest * reference.conjugate()).real().square() / (reference.abs2() + 1e-12F);
    // Noise has 3, and pulse-shaped QAM, the most noise-like of them, up to this.
    constexpr double least_kurtosis = 2.45;
    return count * along.square().sum() < least_kurtosis * std::pow(along.sum(), 2);
}

//! The power of white noise that fits under a signal's spectrum, if that leaves some band empty.
double spectral_floor(const waveform_view& z)
{
    waveform tapered = z.tail(std::min<Index>(z.size(), 2048));
    weigh(tapered, tukey_window(tapered.size(), 0.25));
    const Index size = transform_size(tapered.size());
    const Eigen::ArrayXf levels = moving_mean(fourier(tapered, size).abs2(), size / 32);
    const double share = levels.minCoeff() / (levels.mean() + 1e-30);
    constexpr double clearly_lower = 0.5;
    return share < clearly_lower ? share / (1 - share) : 0;
}

//! 1/SINR from the receivers' noise and the channels' uncertainty, seen through the filter.
double predicted_disturbance(const adaptation& result, int k, const Eigen::VectorXd& noise)
{
    const estimate& state = result.state;
    const transmitter& source = state.transmitters[k];
    const auto weights = state.filter.weights.row(k);
    double sum =
        (weights.cwiseAbs2().reshaped(noise.size(), state.filter.lags.size()).transpose() * noise)
            .sum();
    const double memory = std::max(source.memory, result.count) / (state.degree() + 1);
    if (state.dc_memory > 0 && !state.has_carriers()) { // the signal's own mean passes for DC
        sum +=
            source.fit.misfit * source.fit.correlation_length / std::max(state.dc_memory, memory);
    }
    for (int j = 0; j < state.size(); ++j) {
        const transmitter& other = state.transmitters[j];
        if (j != k && (source.is_modelled() || other.is_modelled())) {
            const double spread =
                std::max(source.fit.correlation_length, other.fit.correlation_length);
            // Chance makes a leak four times its variance once in fifty, which is then 3 dB too
            // many.
            sum += (source.is_modelled() ? 1 : 2) * source.fit.misfit * spread *
                   other.channel.lags.size() / memory;
            if (state.reach() == 0) {
                sum += std::norm(times(
                    weights, other.channel.at(static_cast<double>(result.samples.end())))(0, 0));
            }
        }
    }
    return sum;
}

//! Whether a signal fills a box evenly, as dense QAM does, which leaves no room for a second one.
bool fills_a_box(const waveform_view& z, double kurtosis)
{
    constexpr double box_kurtosis = 0.6;
    // A box has 5 % of its samples 10 dB down. Two QPSK signals, of like kurtosis, have 0 or 25 %.
    const double count = std::max(count_samples(z), 1.0);
    const auto faint = static_cast<float>(0.1 * energy(z) / count);
    const double share = static_cast<double>((z.abs2() < faint && z != sample()).count()) / count;
    return std::abs(kurtosis - box_kurtosis) < 0.06 && share > 0.015 && share < 0.12 &&
           correlation_length(z, z) < 1.3;
}

rating rate_modelled(const adaptation& result, int k, double predicted, Index begin, Index length)
{
    const cleaned_signal& cleaned = result.references[k];
    const waveform residual = model_residual(result, k);
    const local_power here = compare_part(residual, begin, length);
    // A part that differs from the window only by chance is better told by the window.
    const bool differs =
        std::abs(std::log(here.ratio)) * std::sqrt(here.count / cleaned.correlation_length) > 2;
    double disturbance = cleaned.disturbance * (differs ? here.ratio : 1);
    const estimate& state = result.state;
    const bool has_spare = predicted > 0;
    const auto z = result.cleaned_outputs.col(k);
    // A filter can make any model fit a stretch that is short for it.
    const double seen = std::max(result.count, state.transmitters[k].memory);
    const auto weights = static_cast<double>(state.filter.weights.cols());
    if (2 * seen < static_cast<double>(cleaned.model->shortest_window()) / 2 + 4 * weights ||
        cleaned.evidence * seen / result.count < chance_gain(weights, harmful_alarm)) {
        return { std::max(disturbance, 1.0), false };
    }
    if (state.size() == state.antennas() && cleaned.reliable &&
        cleaned.model->fits_simpler_signals(z, result.samples.start)) {
        return { 1, false };
    }
    if (!cleaned.reliable) {
        const double noise = has_spare ? predicted : spectral_floor(z);
        const double ripple = constant_envelope()->clean(z, 0).disturbance;
        if (has_spare && !result.filter_is_given &&
            fills_a_box(z, std::pow((1 + noise) / (1 + ripple), 2))) {
            return { noise, true };
        }
        // Symbols that fill a box this sharply, with so little beside their pulses, are one
        // signal's, whichever its constellation. In a full array, two of one symbol rate may do the
        // same.
        const bool is_spare =
            has_spare && !result.filter_is_given && state.size() < state.antennas();
        constexpr double sharp_disturbance = 0.05;
        if (is_spare && cleaned.model->has_symbols() && cleaned.model->tolerable_echo() > 0 &&
            disturbance < sharp_disturbance) {
            return { predicted, true };
        }
        // Noise that explains the poor fit leaves no room for a second transmitter.
        constexpr double telling_share = 0.4;
        if (noise > telling_share * cleaned.disturbance) {
            // A given filter may leak more than channels that were fitted to its outputs can show.
            return { std::max(noise, result.filter_is_given ? disturbance
                                                            : std::min(disturbance, 2 * noise)),
                     true };
        }
        // A mixture takes two outputs, unless its terms share a direction. Those would ripple more,
        // or else the stronger one would fit its model.
        constexpr double ripple_of_a_pulse = 0.2;
        if (is_spare && state.count_unreliable() == 1 && ripple < ripple_of_a_pulse) {
            return { noise, true };
        }
        return { std::max(disturbance, ripple), false };
    }
    if (cleaned.model->tolerable_echo() == 0 || result.state.is_moving()) {
        return { disturbance, true };
    }
    const double beyond_mild = cleaned.model->has_symbols()
                                   ? unfiltered_share(residual, cleaned.reference, mild_reach)
                                   : 1;
    // What comes from the transmitter's own direction, and is neither a signal nor a late echo, is
    // its own distortion.
    if (has_spare && 2 * predicted < disturbance * beyond_mild && state.size() < state.antennas() &&
        !hides_a_transmitter(residual, cleaned.reference)) {
        const double late =
            cleaned.model->has_symbols() && state.filter.lags.reach() > mild_reach
                ? beyond_mild - unfiltered_share(residual, cleaned.reference, longest_reach)
                : 0;
        return { predicted + disturbance * std::max(late, 0.0), true };
    }
    disturbance *= beyond_mild;
    return { disturbance, true };
}

rating rate_noise_like(const adaptation& result, int k, double predicted, Index begin, Index length)
{
    const estimate& state = result.state;
    const noise_like_fit& fit = state.transmitters[k].noise_like;
    const auto z = result.cleaned_outputs.col(k).segment(begin, length);
    const double leak = leak_among_noise_like(state, k);
    // Without a spare antenna a second transmitter could hide in it, but would fill its pauses.
    // Those of speech may not have come yet.
    const double pauses = fit.pauses.value() * state.filter.weights.row(k).squaredNorm();
    // The lowest of many readings is a dB or two too low.
    const double shown = fit.unwanted > 0 ? std::min(fit.unwanted, 1.5 * pauses)
                                          : std::min(pauses, unknown_disturbance);
    const double unwanted =
        predicted == 0 ? leak + shown : std::max(leak + predicted, fit.unwanted > 0 ? shown : 0);
    const bool single = result.count > 4 * static_cast<double>(state.antennas()) &&
                        leak < 0.1 * state.transmitters[k].autocorrelation(0).real();
    return rating{ unknown_disturbance, single, true, unwanted }.with_output(z);
}

//! A DC that settles keeps its phase, which no carrier does.
bool is_dc(const waveform_view& z)
{
    const Index half = z.size() / 2;
    const complex alike = inner(z.tail(half), z.head(half));
    return std::abs(std::arg(alike)) < 0.03 &&
           std::norm(z.sum()) > 0.7 * count_samples(z) * energy(z);
}

//! As shared_power(), where the signals' power varies and so no model would show a leak.
double shared_by_outputs(const adaptation& result, Index begin, Index length)
{
    const estimate& state = result.state;
    // Steady carriers keep in step by chance.
    return state.has_varying_power() && !state.has_steady_carriers()
               ? shared_power(signal_set(result.cleaned_outputs).part(begin, length))
               : 0;
}

//! Signals that fade too fast to follow seem to pause. But then the outputs resemble each other in
//! most short stretches, which independent signals without carriers do not.
bool fade_together(const signal_set& z)
{
    constexpr Index stretch = 128;
    constexpr double telling_share = 0.2; // Rayleigh fading on two antennas gives 0.5
    double shared = 0;
    double all = 0;
    for (Index at = 0; at + stretch <= z.length; at += stretch) {
        const signal_set part = z.part(at, stretch);
        const matrix products = gram(part);
        for (Index i = 0; i < z.size(); ++i) {
            for (Index j = 0; j < i; ++j) {
                const double powers = (products(i, i) * products(j, j)).real();
                shared += std::norm(products(i, j)) -
                          2 * powers * correlation_length(part[i], part[j]) / stretch;
                all += powers;
            }
        }
    }
    return shared * static_cast<double>(z.size() - 1) > telling_share * all;
}

bool keeps_fitting(
    const transmitter& before, const adaptation& after, int k, Index begin, Index length)
{
    if (before.noise_like.varying || after.state.transmitters[k].noise_like.varying) {
        return true;
    }
    const cleaned_signal& cleaned = after.references[k];
    const local_power level = compare_part(after.cleaned_outputs.col(k), begin, length);
    const double spread =
        correlation_length(after.cleaned_outputs.col(k), after.cleaned_outputs.col(k));
    const double independent = level.count / (before.fit.reliable ? std::min(spread, 4.0) : spread);
    const double power = level.ratio * mean_power(after.cleaned_outputs.col(k));
    // 6 dB down for a whole stretch is a pause.
    if (power * independent <
        0.25 * least_chance_gain(independent, costly_alarm) * before.autocorrelation(0).real()) {
        return false;
    }
    if (!before.is_modelled()) {
        return true;
    }
    // A still channel that is suddenly another belongs to another transmitter.
    constexpr double furthest_move = 0.1; // of its power
    const auto now = static_cast<double>(after.samples.start + begin);
    const column_vector earlier = before.signature(now);
    if (before.fit.reliable && before.channel.degree() == 0 && !after.state.is_moving() &&
        (after.state.transmitters[k].signature(now) - earlier).squaredNorm() >
            furthest_move * earlier.squaredNorm()) {
        return false;
    }
    const local_power here = compare_part(model_residual(after, k), begin, length);
    const double allowed = before.channel.degree() > 0 ? 8 : after.state.is_moving() ? 3 : 2;
    // A poor model's misfit scatters widely. Only losing all evidence means something.
    if (!before.fit.reliable) {
        // Under the noise, one window may hold none. A longer one decides, at the next review.
        constexpr double faint_misfit = 0.8;
        return (before.fit.misfit > faint_misfit ||
                cleaned.evidence > chance_gain(0.5, harmless_alarm)) &&
               cleaned.misfit * here.ratio < std::max(4 * before.fit.misfit, 0.6);
    }
    return cleaned.evidence > 0 &&
           cleaned.misfit * here.ratio <
               before.fit.misfit *
                   tolerance(here.count / (2 * cleaned.correlation_length), allowed) &&
           (cleaned.reliable || cleaned.misfit < 1.5 * before.fit.misfit ||
            after.state.is_moving());
}

} // namespace

rating rating::with_output(const waveform_view& z) const
{
    rating result = *this;
    if (unwanted > 0) {
        const double wanted = mean_power(z) - unwanted;
        result.disturbance = wanted > 0 ? unwanted / wanted : unknown_disturbance;
    }
    return result;
}

bool continues(const estimate& before, const adaptation& after, instant fresh)
{
    const Index begin = std::max<Index>(fresh - after.samples.start, 0);
    const Index length = after.samples.length() - begin;
    for (int k = 0; k < before.size(); ++k) {
        if (!keeps_fitting(before.transmitters[k], after, k, begin, length)) {
            return false;
        }
    }
    return leaves_only_noise(before, after, begin) && shared_by_outputs(after, begin, length) < 0.8;
}

bool leaves_only_noise(const estimate& before, const adaptation& after, Index begin)
{
    const Index length = after.samples.length() - begin;
    double spread = 1;
    for (const cleaned_signal& one : after.references) {
        spread = std::max(spread, one.correlation_length);
    }
    const signal_set residual = signal_set(after.residual).part(begin, length);
    const double count = count_samples(after.residual.col(0).segment(begin, length));
    matrix known = before.noise[0];
    known.diagonal() +=
        1e-6 * known.diagonal() + 1e-9 * covariance(before, after.samples.middle()).diagonal();
    for (int k = 0; k < before.size(); ++k) {
        // Speech may rise by 20 dB, and what a model without decisions leaves scatters widely.
        const transmitter& one = after.state.transmitters[k];
        const model_fit& earlier = before.transmitters[k].fit;
        const bool is_loose = earlier.model && !earlier.reliable && !earlier.model->has_symbols();
        const double rise = one.noise_like.varying ? 100
                            : is_loose             ? one.fit.misfit - earlier.misfit
                                                   : 0;
        if (rise > 0) {
            known += rise * times_adjoint(one.channel.terms[0], one.channel.terms[0]);
        }
    }
    const matrix whitener = cholesky(known).whitener();
    const matrix whitened = times_adjoint(times(whitener, gram(residual)), whitener);
    const auto antennas = static_cast<double>(before.antennas());
    // The edge of the Marchenko-Pastur law, for this window and for those before it.
    const double scatter =
        1 + (std::sqrt(antennas) + 2) *
                std::sqrt(spread * (1 / std::max(count, 1.0) + 1 / (before.noise_memory + 1)));
    const double level = decompose(whitened).values.maxCoeff() / std::max(count, 1.0);
    return level < (after.state.is_moving() ? 4 : 1.5) * scatter * scatter;
}

bool is_resolved(const adaptation& result)
{
    // Pulse-shaped signals pass for a constant envelope below 13 dB.
    constexpr double clear_misfit = 0.05;
    const std::vector<rating> ratings = rate(result, result.samples.start, result.samples.end());
    for (int k = 0; k < result.state.size(); ++k) {
        const transmitter& one = result.state.transmitters[k];
        const bool understood =
            one.is_modelled() ? one.fit.reliable &&
                                    (one.fit.misfit < clear_misfit || one.fit.model->has_symbols())
                              : one.noise_like.varying || one.noise_like.prefix_lag > 0;
        if (!understood || !ratings[k].single) {
            return false;
        }
    }
    return result.count > 0;
}

std::vector<rating> rate(const adaptation& result, instant begin, instant end)
{
    const estimate& state = result.state;
    std::vector<rating> ratings(state.size(), { unknown_disturbance, false, false });
    if (result.count == 0 || state.size() == 0) {
        return ratings;
    }
    const Eigen::VectorXd noise = receiver_noise(result, result.samples.middle());
    const Index first = std::clamp<Index>(begin - result.samples.start, 0, result.samples.length());
    const Index length =
        std::clamp<Index>(end - result.samples.start, first, result.samples.length()) - first;
    const bool heard =
        result.samples.kept().segment(first, length).sum() > 0 || length < longest_reach;
    const bool has_leaks = shared_by_outputs(result, first, length) > 0 ||
                           (state.has_varying_power() && !state.has_carriers() &&
                            fade_together(result.cleaned_outputs));
    // A mixture on a modelled output means that its channel, and so its null, is wrong.
    bool nulls_hold = true;
    for (const bool modelled : { true, false }) {
        for (int k = 0; k < state.size() && heard; ++k) {
            if (state.transmitters[k].is_modelled() != modelled) {
                continue;
            }
            const double predicted = noise.size() > 0 && (modelled || nulls_hold)
                                         ? predicted_disturbance(result, k, noise)
                                         : 0;
            ratings[k] =
                (modelled ? rate_modelled : rate_noise_like)(result, k, predicted, first, length);
            if (has_leaks && !modelled) {
                ratings[k] = {};
            }
            nulls_hold = nulls_hold && (ratings[k].single || !modelled);
            ratings[k].single =
                ratings[k].single && !(state.dc_memory > 0 && is_dc(result.cleaned_outputs.col(k)));
        }
    }
    return ratings;
}

bool has_lock(const std::vector<rating>& ratings)
{
    return std::any_of(ratings.begin(), ratings.end(), [](const rating& one) {
        return one.single && (one.unwanted > 0 ? one.unwanted : one.disturbance) < 0.5;
    });
}

bool has_good_output(const std::vector<rating>& ratings)
{
    return std::any_of(ratings.begin(), ratings.end(),
                       [](const rating& one) { return one.single && one.disturbance < 0.1; });
}

obstacle find_obstacle(const estimate& state,
                       const std::vector<rating>& ratings,
                       const tracking_settings& settings)
{
    if (std::none_of(ratings.begin(), ratings.end(), [](const rating& one) { return one.heard; })) {
        return obstacle::NO_SIGNAL;
    }
    if (state.reach() > settings.filter_limits.reach()) {
        return obstacle::ECHOES;
    }
    const auto mixed = std::count_if(ratings.begin(), ratings.end(),
                                     [](const rating& one) { return !one.single; });
    return mixed > 1 || mixed == state.size() ? obstacle::TOO_MANY_TRANSMITTERS : obstacle::NONE;
}

} // namespace gr::bca
