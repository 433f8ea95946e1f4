// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/noise.h"

#include "estimation/factor_analysis.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/combiner.h"

#include <cmath>

namespace gr::bca {
namespace {

constexpr double rounding = 1e-10;
// A direction holds a signal from 5 dB over the noise.
constexpr double least_level = 3;
// An antenna 10 dB down may have less gain, and then its noise says nothing of the others'.
constexpr double quiet = 0.1;

//! To within what a transmitter as strong as the noise would change.
bool is_white_noise(const waveform& z)
{
    const double count = count_samples(z);
    const double power = energy(z);
    const double chance = gaussian_quantile(costly_alarm) / std::sqrt(count);
    const double kurtosis = count * (z.abs2() / static_cast<float>(power)).square().sum() - 2;
    // Only flatness tells: the errors of a limiter are peaky.
    return coherence(z, 1) < 0.25 + chance && kurtosis > -0.15 - 2 * chance;
}

//! Nothing where echoes or motion spread the transmitters over the spare directions.
std::optional<Eigen::ArrayXd>
noise_of_each(const estimate& state, double samples, const Eigen::ArrayXd& guess)
{
    if (state.reach() > 0 || state.is_moving() || state.size() + 2 > state.antennas()) {
        return std::nullopt;
    }
    return own_noise(covariance(state, 0), state.size(), samples, guess);
}

enum class expecting { OWN_NOISE, EQUAL_NOISE, MODELS_UNCANCELLED };

subspace directions_above(const estimate& state, double samples, expecting assumed)
{
    // The part of an antenna's noise that the others cannot predict bounds its own (Guttman).
    const matrix& noise = state.noise[0];
    const Eigen::VectorXd powers = covariance(state, state.dc.axis.middle).diagonal().real();
    matrix floored = noise;
    floored.diagonal() += rounding * noise.diagonal() + 1e-12 * powers;
    Eigen::ArrayXd own = cholesky(floored).inverse().diagonal().real().cwiseInverse();
    // Two copies of one antenna predict each other's noise too.
    Eigen::ArrayXd sorted = own;
    std::sort(sorted.begin(), sorted.end());
    const double typical = sorted(sorted.size() / 2);
    own = (own < 1e-3 * typical).select(own.max(noise.diagonal().real().array().min(typical)), own);
    if (assumed == expecting::EQUAL_NOISE) {
        const double least =
            (powers.array() > quiet * powers.mean()).select(own, own.maxCoeff()).minCoeff();
        own.setConstant(least);
        own = noise_of_each(state, samples, own).value_or(own);
    }
    matrix expected = own.matrix().cast<complex>().asDiagonal();
    for (const transmitter& source : state.transmitters) {
        if (source.is_modelled()) {
            // Decided symbols leave only what the pulse gets wrong; the rest of the misfit is
            // noise.
            const bool decided = source.fit.reliable && source.fit.model->has_symbols();
            const double misfit = std::min(source.fit.misfit, decided ? 0.05 : 0.95);
            expected += source.covariance(state.dc.axis.middle) * (misfit / (1 - misfit));
            if (assumed == expecting::MODELS_UNCANCELLED) {
                const column_vector signature = source.signature(state.dc.axis.middle);
                expected += times_adjoint(signature, signature) * 100;
            }
        }
    }
    const matrix whitener = cholesky(loaded(expected, 1e-12)).whitener();
    subspace found = split_subspace(times_adjoint(times(whitener, noise), whitener), samples, 1);
    found.rows = times(found.rows, whitener);
    const double scatter = 1 + std::sqrt(static_cast<double>(noise.rows()) / samples);
    found.rank = static_cast<int>((found.levels.array() > least_level * scatter * scatter).count());
    return found;
}

} // namespace

std::vector<matrix> measure_noise(const waveforms& residual, double count, int reach)
{
    const auto antennas = static_cast<double>(residual.cols());
    matrix white = precise_gram(residual) / count;
    // A few samples leave some directions nearly empty, which the filter would then trust.
    if (count < 16 * antennas) {
        const Eigen::VectorXd own =
            cholesky(loaded(white, rounding)).inverse().diagonal().real().cwiseInverse();
        const double share = std::min(antennas / count, 0.9);
        white.diagonal() += own * (share / (1 - share));
    }
    if (reach == 0) {
        return { white };
    }

    // The taper keeps a strong signal's edges from filling the directions beside it.
    const Eigen::ArrayXf taper = tukey_window(residual.rows(), 0.1);
    waveforms tapered = residual;
    weigh(tapered, taper);
    const waveforms storage = padded(tapered, reach);
    const signal_set now = signal_set(storage).part(reach, residual.rows());
    const auto at = [&](int lag) {
        return matrix(cross_sum(now, now.delays(lag, lag)) / (count * taper.square().mean()));
    };
    const matrix whitener = cholesky(loaded(white, rounding)).whitener();
    const double colour = times_adjoint(times(whitener, at(1)), whitener).squaredNorm();
    // Less would lower the noise that any filter passes by under 0.5 dB.
    constexpr double least_colour = 0.1;
    if (colour < least_colour + chance_gain(antennas * antennas, costly_alarm) / count) {
        return { white };
    }
    std::vector<matrix> lags;
    for (int lag = 0; lag <= reach; ++lag) {
        lags.push_back(at(lag));
    }
    return lags;
}

subspace unexplained_directions(const estimate& state, double samples)
{
    return directions_above(state, samples, expecting::OWN_NOISE);
}

subspace strongest_directions(const estimate& state, double samples)
{
    return directions_above(state, samples, expecting::EQUAL_NOISE);
}

subspace directions_beside_models(const estimate& state, double samples)
{
    return directions_above(state, samples, expecting::MODELS_UNCANCELLED);
}

bool leaves_white_noise(const channel_fit& fit, bool thorough)
{
    const estimate& state = fit.state;
    if (state.size() == 0 || state.count_unreliable() > 0) {
        return false;
    }
    const subspace rest = directions_beside_models(state, fit.count);
    const double edge = 1 + 2 * std::sqrt(static_cast<double>(state.antennas()) / fit.count);
    if (rest.size() > 0 && rest.levels(0) >= edge * edge) {
        return false;
    }
    const Index spare = std::min<Index>(state.antennas() - state.size(), rest.size());
    if (!thorough || spare == 0) {
        return true;
    }
    const waveforms z = combine(rest.whitener(static_cast<int>(spare)), fit.residual);
    const signal_set later = signal_set(z).part(1, z.rows() - 1);
    return spare > 1 && cross_sum(later, later.delays(1, 1)).squaredNorm() / fit.count <
                            chance_gain(static_cast<double>(spare * spare), harmless_alarm);
}

Eigen::VectorXd receiver_noise(const channel_fit& fit, double time)
{
    const estimate& state = fit.state;
    const subspace noise = split_subspace(state.noise[0], state.noise_memory + 1, 1);
    const int uncertain = state.count_unreliable();
    const int occupied =
        state.size() < noise.size() ? state.size() : std::max(uncertain, noise.size() - 1);
    // A direction that only cancelling has emptied may still hold one transmitter too many.
    const bool is_spare = state.size() < noise.size();
    if (occupied >= noise.size() ||
        (!is_spare && !is_white_noise(combine(noise.rows.row(uncertain), fit.residual)))) {
        return {};
    }
    const Eigen::VectorXd powers = covariance(state, time).diagonal().real();
    double sum = 0;
    int count = 0;
    for (int k = occupied; k < noise.size(); ++k) {
        if (noise.rows.row(k).cwiseAbs2().dot(powers) > quiet * powers.mean()) {
            sum += noise.levels(k);
            ++count;
        }
    }
    if (count == 0) {
        return {};
    }
    const Eigen::ArrayXd equal = state.noise[0].diagonal().real().cwiseMin(sum / count);
    return noise_of_each(state, std::max(state.noise_memory, fit.count), equal).value_or(equal);
}

bool has_equal_noise(const channel_fit& fit)
{
    const Eigen::ArrayXd equal = Eigen::ArrayXd::Ones(fit.state.antennas());
    const auto found = noise_of_each(fit.state, std::max(fit.state.noise_memory, fit.count), equal);
    return found && (*found == equal).all();
}

} // namespace gr::bca
