// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/rating.h"

#include "estimation/dependence.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "models/constant_envelope.h"
#include "tracking/monitor.h"
#include "tracking/noise.h"
#include "tracking/noise_like.h"
#include "tracking/residual.h"

namespace gr::bca {
namespace {

// A filter on the wanted signal is mild if it stays within this many samples.
constexpr int mild_reach = 8;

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
double predicted_inverse_sinr(const adaptation& result, int k, const Eigen::VectorXd& noise)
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
            if (state.reach() == 0 && state.filter.lags.size() == 1) {
                sum += std::norm(times(
                    weights, other.channel.at(static_cast<double>(result.samples.end())))(0, 0));
            }
        }
    }
    return sum;
}

//! A poor fit may be that of a mixture, or of one signal that its model describes badly.
rating rate_poor_fit(const adaptation& result, int k, double measured, double predicted)
{
    const estimate& state = result.state;
    const cleaned_signal& cleaned = result.references[k];
    const auto z = result.cleaned_outputs.col(k);
    const double noise = predicted > 0 ? predicted : spectral_floor(z);
    const double ripple = constant_envelope()->clean(z, 0).inverse_sinr;

    // Where some direction holds noise alone, a mixture takes two outputs or has one bearing. Then
    // it would not look like pulses, like a box, or like symbols with nothing beside their pulses.
    constexpr double ripple_of_a_pulse = 0.2;

    const bool has_spare = state.size() < state.antennas();
    const bool is_alone = state.count_unreliable() == 1;
    constexpr double sharp_edges = 0.05; // 13 dB
    const double blur = cleaned.model->edge_blur(z, result.samples.start);

    if (blur < std::clamp(2 * predicted, sharp_edges, 2 * sharp_edges) &&
        !cleaned.model->fits_simpler_signals(z, result.samples.start)) {
        // The signal may have more points than the model, and then what is measured is too much.
        const bool is_predictable =
            predicted > 0 && !result.filter_is_given && (has_spare || is_alone);
        return { std::max({ predicted,
                            is_predictable ? measured - 1.26 * cleaned.model->rounding_noise()
                                           : measured,
                            is_predictable ? 0 : blur }),
                 true };
    }
    // Noise that explains the poor fit leaves no room for a second transmitter.
    constexpr double telling_share = 0.4;
    if (noise > telling_share * cleaned.inverse_sinr) {
        // A given filter may leak more than channels that were fitted to its outputs can show.
        return { std::max(noise, result.filter_is_given ? measured : std::min(measured, 2 * noise)),
                 true };
    }
    if (predicted > 0 && !result.filter_is_given && has_spare && is_alone &&
        ripple < ripple_of_a_pulse) {
        return { predicted, true };
    }
    // The ripple bounds all else, whatever that is.
    constexpr double dominant_ripple = 0.1;
    return { std::max(measured, ripple), ripple < dominant_ripple };
}

//! Whether the antennas' own noise, however unequal, can explain so much in an output. The part of
//! each residual that the others cannot predict bounds that noise.
bool may_be_own_noise(const adaptation& result, int k, double inverse_sinr)
{
    const Eigen::VectorXd most =
        cholesky(loaded(result.state.noise[0], 1e-10)).inverse().diagonal().real().cwiseInverse();
    constexpr double scatter = 1.2;
    return scatter * predicted_inverse_sinr(result, k, most) > inverse_sinr;
}

//! Of a reliable model's residual, without what the transmitter does to itself.
double foreign_inverse_sinr(
    const adaptation& result, int k, const waveform& residual, double measured, double predicted)
{
    const estimate& state = result.state;
    const cleaned_signal& cleaned = result.references[k];
    if (cleaned.model->is_at_symbol_rate() || state.is_moving()) {
        return measured;
    }
    const bool has_symbols = cleaned.model->has_symbols();
    const double beyond_mild =
        has_symbols ? unfiltered_share(residual, cleaned.reference, mild_reach) : 1;
    // Any filter makes an envelope ripple. Otherwise unequal noise may explain a factor of two,
    // unless spare antennas rule that out.
    const double margin = (!has_symbols && state.reach() > 0) || has_equal_noise(result) ? 1.2 : 2;
    // What comes from the transmitter's own direction, and is no signal, image or late echo, is
    // its own distortion.
    if (predicted > 0 && margin * predicted < measured * beyond_mild &&
        state.size() < state.antennas() && !result.samples.was_clipped &&
        !may_be_own_noise(result, k, measured * beyond_mild) &&
        !hides_a_transmitter(residual, cleaned.reference)) {
        const double late =
            has_symbols && state.filter.lags.reach() > mild_reach
                ? beyond_mild - unfiltered_share(residual, cleaned.reference, longest_reach)
                : 0;
        return predicted + measured * (std::max(late, 0.0) + image_share(result, residual));
    }
    return measured * beyond_mild;
}

//! Where an antenna is spare, a sum of transmitters takes two outputs.
bool may_be_a_sum(const adaptation& result, int k)
{
    const auto fits_simpler_signals = [&](int j) {
        const cleaned_signal& one = result.references[j];
        return one.reliable &&
               one.model->fits_simpler_signals(result.cleaned_outputs.col(j), result.samples.start);
    };
    if (!fits_simpler_signals(k)) {
        return false;
    }
    bool has_a_partner = false;
    for (int j = 0; j < result.state.size(); ++j) {
        has_a_partner = has_a_partner || (j != k && fits_simpler_signals(j));
    }
    return has_a_partner || result.state.size() == result.state.antennas();
}

//! `predicted` is 0 where no direction shows the receivers' noise.
rating rate_modelled(const adaptation& result, int k, double predicted, Index begin, Index length)
{
    const estimate& state = result.state;
    const cleaned_signal& cleaned = result.references[k];
    const waveform residual = model_residual(result, k);
    const local_power here = compare_part(residual, begin, length);
    // A part that differs from the window only by chance is better told by the window.
    const bool differs =
        std::abs(std::log(here.ratio)) * std::sqrt(here.count / cleaned.correlation_length) > 2;
    const double measured = cleaned.inverse_sinr * (differs ? here.ratio : 1);
    // A filter can make any model fit a stretch that is short for it.
    const double seen = std::max(result.count, state.transmitters[k].memory);
    const auto weights = static_cast<double>(state.filter.weights.cols());
    if (2 * seen < static_cast<double>(cleaned.model->shortest_window()) / 2 + 4 * weights ||
        cleaned.evidence * seen / result.count < chance_gain(weights, harmful_alarm)) {
        return { std::max(measured, 1.0), false };
    }
    if (!cleaned.reliable) {
        return rate_poor_fit(result, k, measured, predicted);
    }
    if (may_be_a_sum(result, k)) {
        return { 1, false };
    }
    return { foreign_inverse_sinr(result, k, residual, measured, predicted), true };
}

//! One would have got a model, had it been alone.
bool holds_bounded_signal(const waveform_view& z)
{
    const double count = std::max(count_samples(z), 1.0);
    const double kurtosis = count * (z.abs2() / static_cast<float>(energy(z))).square().sum() - 2;
    // OFDM has a hundredth of this, by the number of its subcarriers.
    constexpr double least = 0.05;
    return -kurtosis > std::max(least, gaussian_quantile(harmless_alarm) * 2 /
                                           std::sqrt(count / correlation_length(z, z)));
}

rating rate_noise_like(const adaptation& result, int k, double predicted, Index begin, Index length)
{
    const estimate& state = result.state;
    const noise_like_fit& fit = state.transmitters[k].noise_like;
    const auto z = result.cleaned_outputs.col(k).segment(begin, length);
    double others = 0;
    for (int j = 0; j < state.size(); ++j) {
        others += j == k || state.transmitters[j].is_modelled()
                      ? 0
                      : mean_power(result.cleaned_outputs.col(j).segment(begin, length));
    }
    const double leak = std::max(leak_among_noise_like(state, k), fit.leak * others);
    // Without a spare antenna a second transmitter could hide in it, but would fill its pauses.
    // Those of speech may not have come yet.
    const double pauses = fit.pauses.value() * state.filter.weights.row(k).squaredNorm();
    // The lowest of many readings is a dB or two too low, and the interference may pause too.
    const bool lies_on_a_line =
        fit.unwanted > 0 && 2 * fit.unwanted < mean_power(result.cleaned_outputs.col(k));
    const double shown =
        lies_on_a_line ? fit.unwanted
                       : std::min(fit.unwanted > 0 ? 1.5 * pauses : pauses, unknown_inverse_sinr);
    // What passes for the receivers' noise may be the signal's own echoes.
    const double unwanted = predicted == 0 || 2 * shown < predicted
                                ? leak + shown
                                : std::max(leak + predicted, fit.unwanted > 0 ? shown : 0);
    const double power = state.transmitters[k].autocorrelation(0).real();
    // A mixture looks like noise too. It is likely where the array has no room for what is weak,
    // and it passes for motion in a short window.
    constexpr double weak = 0.12;
    constexpr double short_window = 1024;
    const bool may_be_a_mixture =
        (unwanted > weak * power && state.size() + 2 > state.antennas()) ||
        (state.is_moving() && result.count < short_window);
    const bool has_structure =
        lies_on_a_line || fit.prefix_lag > 0 || (fit.varying && fit.unwanted == 0);
    const bool single = result.count > 4 * static_cast<double>(state.antennas()) &&
                        leak < 0.1 * power &&
                        (has_structure || !((may_be_a_mixture && !fit.varying) ||
                                            holds_bounded_signal(result.cleaned_outputs.col(k))));
    return rating{ unknown_inverse_sinr, single, true, unwanted }.with_output(z);
}

//! The receivers' noise for the outputs without a model, given the others' ratings; or empty.
Eigen::VectorXd noise_beside_models(const estimate& state,
                                    const std::vector<rating>& ratings,
                                    const Eigen::VectorXd& measured)
{
    double most = 0;
    bool has_poor_fit = false;
    for (int k = 0; k < state.size(); ++k) {
        if (state.transmitters[k].is_modelled()) {
            has_poor_fit = has_poor_fit || !state.transmitters[k].fit.reliable;
            if (!ratings[k].single) { // its channel, and so its null, is wrong
                return {};
            }
            most =
                std::max(most, ratings[k].inverse_sinr / state.filter.weights.row(k).squaredNorm());
        }
    }
    // A poor fit cancels too little for the noise to show. Its own output shows it, and any
    // transmitter too many.
    return measured.size() == 0 && has_poor_fit ? Eigen::VectorXd::Constant(state.antennas(), most)
                                                : measured;
}

//! A DC that settles keeps its phase, which no carrier does.
bool is_dc(const waveform_view& z)
{
    const Index half = z.size() / 2;
    const complex alike = inner(z.tail(half), z.head(half));
    return std::abs(std::arg(alike)) < 0.03 &&
           std::norm(z.sum()) > 0.7 * count_samples(z) * energy(z);
}

} // namespace

rating rating::with_output(const waveform_view& z) const
{
    rating result = *this;
    if (unwanted > 0) {
        result.power = mean_power(z);
        const double wanted = result.power - unwanted;
        result.inverse_sinr = wanted > 0 ? unwanted / wanted : unknown_inverse_sinr;
    }
    return result;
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
    std::vector<rating> ratings(state.size(), { unknown_inverse_sinr, false, false });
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
    const auto predict = [&](int k, const Eigen::VectorXd& powers) {
        return powers.size() > 0 ? predicted_inverse_sinr(result, k, powers) : 0;
    };
    for (int k = 0; k < state.size() && heard; ++k) {
        if (state.transmitters[k].is_modelled()) {
            ratings[k] = rate_modelled(result, k, predict(k, noise), first, length);
        }
    }
    const Eigen::VectorXd noise_beside = noise_beside_models(state, ratings, noise);
    for (int k = 0; k < state.size() && heard; ++k) {
        if (!state.transmitters[k].is_modelled()) {
            ratings[k] = has_leaks
                             ? rating{}
                             : rate_noise_like(result, k, predict(k, noise_beside), first, length);
        }
        ratings[k].single =
            ratings[k].single && !(state.dc_memory > 0 && is_dc(result.cleaned_outputs.col(k)));
    }
    return ratings;
}

bool has_lock(const std::vector<rating>& ratings)
{
    return std::any_of(ratings.begin(), ratings.end(), [](const rating& one) {
        return one.single && (one.unwanted > 0 ? one.unwanted : one.inverse_sinr) < 0.5;
    });
}

bool has_good_output(const std::vector<rating>& ratings)
{
    return std::any_of(ratings.begin(), ratings.end(),
                       [](const rating& one) { return one.single && one.inverse_sinr < 0.1; });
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
    const bool is_overloaded = state.count_unreliable() > 0 && state.size() > 1 &&
                               !has_good_output(ratings) && state.size() + 1 >= state.antennas();
    return mixed > 1 || mixed == state.size() || is_overloaded ? obstacle::TOO_MANY_TRANSMITTERS
                                                               : obstacle::NONE;
}

} // namespace gr::bca
