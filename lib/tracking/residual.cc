// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/residual.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "tracking/identity.h"

namespace gr::bca {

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

double image_share(const adaptation& result, const waveform& residual)
{
    constexpr double same_direction = 0.9;
    double sum = 0;
    for (int k = 0; k < result.state.size(); ++k) {
        const transmitter& source = result.state.transmitters[k];
        if (!source.is_modelled()) {
            continue;
        }
        const waveform image = result.references[k].reference.conjugate();
        const double share =
            std::norm(inner(residual, image)) / (energy(residual) * energy(image) + 1e-30);
        if (share * result.count >
                chance_gain(1, costly_alarm) * correlation_length(residual, image) &&
            likeness(cross_sum(result.residual, signal_set(waveform_view(image))),
                     source.signature(result.samples.middle())) < same_direction) {
            sum += share;
        }
    }
    return std::min(sum, 1.0);
}

} // namespace gr::bca
