// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/equaliser.h"

#include "tracking/adapter.h"
#include "tracking/tuning.h"

namespace gr::bca {
namespace {

Eigen::ArrayXf find_usable(const waveforms& storage, int reach)
{
    return erode((summed_powers(storage) > 0).cast<float>().eval(), reach)
        .segment(reach, storage.rows() - 2 * Index{ reach });
}

} // namespace

int equaliser_reach(Index samples, Index signals, const tracking_settings& settings)
{
    // The work grows with the square of the weights.
    constexpr Index most_weights = 100;
    const Index weights =
        std::min(most_weights, samples / (2 * Index{ tuning::samples_a_parameter }));
    return std::min(static_cast<int>((weights / signals - 1) / 2), settings.filter_limits.reach());
}

blind_equaliser::blind_equaliser(const waveforms& signals, int reach, instant start)
    : d_reach(reach), d_start(start), d_storage(padded(signals, reach)),
      d_delays(signal_set(d_storage).part(reach, signals.rows()).delays(-reach, reach)),
      d_usable(find_usable(d_storage, reach)), d_covariance(loaded(gram(d_delays, d_usable), 2e-6))
{
}

waveform blind_equaliser::filtered(const matrix& weights) const
{
    waveform z = combine(weights, d_delays);
    weigh(z, d_usable);
    return z;
}

waveform blind_equaliser::steer(const transmitter& source) const
{
    const matrix& taps = source.channel.terms[0];
    matrix target(1, parameters());
    for (int lag = -d_reach; lag <= d_reach; ++lag) {
        target.middleCols((lag + d_reach) * taps.rows(), taps.rows()) =
            source.response(taps, -lag).adjoint();
    }
    const matrix weights = d_covariance.divide(target);
    return filtered(weights * (source.autocorrelation(0) / times_adjoint(weights, target)(0, 0)));
}

waveform blind_equaliser::converge(waveform z, model_ptr model, int rounds) const
{
    for (int round = 0; round < rounds; ++round) {
        const cleaned_signal cleaned = clean(*model, z, d_start);
        model = cleaned.model;
        // Where the model knows nothing, the output is its own best guess.
        const auto scale = static_cast<float>((1 - cleaned.misfit) / (cleaned.gain + 1e-30));
        waveform reference = (cleaned.reference != sample()).select(cleaned.reference, z * scale);
        weigh(reference, d_usable);
        waveform next = filtered(
            d_covariance.divide(cross_sum(signal_set(waveform_view(reference)), d_delays)));
        next *= static_cast<float>(std::sqrt(d_usable.sum() / (energy(next) + 1e-30)));
        const double shared = std::norm(inner(next, z)) / (energy(next) * energy(z));
        z = std::move(next);
        if (!(1 - shared > 0.002 * cleaned.misfit)) {
            break;
        }
    }
    return z;
}

} // namespace gr::bca
