// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/signal_model.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

cleaned_signal extrinsic_reference(const waveform_view& z, waveform g, double derivative)
{
    cleaned_signal cleaned;
    g -= static_cast<float>(derivative) * z;
    const double scale = inner(z, g).real() / energy(g);
    g *= std::isfinite(scale) ? static_cast<float>(scale) : 0.0F;
    const waveform residual = z - g;
    const double misfit = energy(residual) / energy(z);
    cleaned.misfit = std::isfinite(misfit) ? std::clamp(misfit, 1e-12, 1.0) : 1;
    cleaned.correlation_length = correlation_length(residual, z);
    // The function knows of one real dimension of each sample.
    cleaned.evidence =
        -std::log(cleaned.misfit) * count_samples(z) / (2 * correlation_length(residual, g));
    cleaned.reference = std::move(g);
    return cleaned;
}

void set_gain(cleaned_signal& cleaned, double gain)
{
    if (gain > 0) {
        cleaned.reference *= static_cast<float>(1 / gain);
    }
    cleaned.gain = gain;
}

} // namespace gr::bca
