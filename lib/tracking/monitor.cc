// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/monitor.h"

#include "estimation/dependence.h"
#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/combiner.h"

namespace gr::bca {
namespace {

//! By how much a mean of `count` independent powers may exceed its expectation, and not be news.
double tolerance(double count, double allowed)
{
    return allowed * chance_gain(count, harmful_alarm) / std::max(count, 0.5);
}

bool keeps_fitting(
    const transmitter& before, const adaptation& after, int k, Index begin, Index length)
{
    if (before.noise_like.varying || after.state.transmitters[k].noise_like.varying ||
        (!before.is_modelled() && after.state.is_moving())) {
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
    // Beside a far stronger signal without a model, the channel is known only away from that.
    const double chance_move =
        after.state.count_modelled() < after.state.size()
            ? chance_gain(1, harmful_alarm) * after.state.noise[0].trace().real() / after.count
            : 0;
    if (before.fit.reliable && before.channel.degree() == 0 && !after.state.is_moving() &&
        (after.state.transmitters[k].signature(now) - earlier).squaredNorm() >
            furthest_move * earlier.squaredNorm() + chance_move) {
        return false;
    }
    const local_power here = compare_part(model_residual(after, k), begin, length);
    const double allowed = before.channel.degree() > 0 ? 8 : after.state.is_moving() ? 3 : 2;
    // A poor model's misfit scatters widely. Only losing all evidence means something.
    if (!before.fit.reliable) {
        // Under the noise, one window may hold none. A longer one decides, at the next
        // reclassification.
        return (before.fit.is_faint() || cleaned.evidence > chance_gain(0.5, harmless_alarm)) &&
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

local_power compare_part(const waveform_view& signal, Index begin, Index length)
{
    const auto part = signal.segment(begin, length);
    const double count = count_samples(part);
    const double whole = mean_power(signal);
    return { count > 0 && whole > 0 ? energy(part) / (count * whole) : 1, count };
}

double shared_by_outputs(const adaptation& result, Index begin, Index length)
{
    const estimate& state = result.state;
    // Steady carriers keep in step by chance.
    return state.has_varying_power() && !state.has_steady_carriers()
               ? shared_power(signal_set(result.cleaned_outputs).part(begin, length))
               : 0;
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
                            : is_loose             ? std::max(one.fit.misfit, earlier.misfit)
                            : !one.is_modelled() && after.state.is_moving() ? 1
                                                                            : 0;
        if (rise > 0) {
            const matrix& direction =
                (one.is_modelled() ? one : before.transmitters[k]).channel.terms[0];
            known += rise * times_adjoint(direction, direction);
        }
    }
    // Its echoes rise with it, and fill every direction where they leave crosstalk.
    if (before.has_varying_power()) {
        const bool fill_all = before.crosstalk.exists() || after.state.crosstalk.exists();
        known += 10 * before.noise[0];
        known.diagonal().array() -=
            fill_all ? 0 : 10 * decompose(before.noise[0]).values.minCoeff();
    }
    if (before.noise_motion.degree() > 0) { // to where the new residual holds it still
        const matrix motion = before.noise_motion.at(after.samples.middle());
        known = times_adjoint(times(motion, known), motion);
    }
    const matrix whitener = cholesky(known).whitener();
    const matrix whitened = times_adjoint(times(whitener, gram(residual)), whitener);
    const auto antennas = static_cast<double>(before.antennas());
    // The edge of the Marchenko-Pastur law, for this window and for those before it.
    const double scatter =
        1 + (std::sqrt(antennas) + 2) *
                std::sqrt(spread * (1 / std::max(count, 1.0) + 1 / (before.noise_memory + 1)));
    const double limit =
        (after.state.is_moving() ? 4 : 1.5) * scatter * scatter * std::max(count, 1.0);
    // No eigenvalue exceeds the largest sum over a row (Gershgorin).
    return whitened.cwiseAbs2().cwiseSqrt().rowwise().sum().maxCoeff() < limit ||
           decompose(whitened).values.maxCoeff() < limit;
}

} // namespace gr::bca
