// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/envelope_reference.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "models/signal_model.h"
#include "receiver/keyed_phase.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// The spectra are compared in bands of a quarter of their frequency, within these widths.
constexpr Index narrowest_band = 4;
constexpr Index fewest_bands = 32;

//! Unwrapped, and less the straight line from its first value to its last.
Eigen::ArrayXd phase_deviation(const waveform_view& z)
{
    const Index pairs = z.size() - 1;
    const double carrier = std::arg(inner(z.tail(pairs), z.head(pairs)));
    const waveform baseband = rotated(z, 1, -carrier);
    Eigen::ArrayXd phase = Eigen::ArrayXd::Zero(z.size());
    sample last = baseband(0);
    for (Index n = 1; n < z.size(); ++n) {
        const sample step = baseband(n) * std::conj(last);
        phase(n) = phase(n - 1) + (step != sample() ? std::arg(step) : 0);
        last = z(n) != sample() ? baseband(n) : last;
    }
    return phase - Eigen::ArrayXd::LinSpaced(z.size(), 0, phase(pairs));
}

//! Of a real signal, whose positive frequencies tell all.
waveform half_spectrum(const Eigen::ArrayXf& values)
{
    const Index size = transform_size(values.size());
    return fourier(values.cast<sample>().eval(), size).head(size / 2);
}

//! Wiener's filter for a phase.
struct phase_smoother {
    phase_smoother(const Eigen::ArrayXd& phase, const Eigen::ArrayXf& ripple)
        : spectrum(half_spectrum(
              (phase - Eigen::ArrayXd::LinSpaced(phase.size(), phase(0), phase(phase.size() - 1)))
                  .cast<float>())),
          gains(Eigen::ArrayXf::Ones(ripple.size()))
    {
        const Index widest = ripple.size() / fewest_bands;
        for (Index bin = 1, width = 0; bin < ripple.size(); bin += width) {
            width =
                std::min(std::max(std::min(bin / 4, widest), narrowest_band), ripple.size() - bin);
            // Less than this ratio of the two powers is their scatter.
            const double chance = std::exp(gaussian_quantile(harmless_alarm) *
                                           std::sqrt(2.0 / static_cast<double>(width)));
            const double share =
                ripple.segment(bin, width).sum() / (energy(spectrum.segment(bin, width)) + 1e-30);
            gains.segment(bin, width) = static_cast<float>(share * chance < 1 ? 1 - share : 0);
        }
        passed = (gains * ripple).sum() / (ripple.sum() + 1e-30);
    }

    //! What it takes out of the phase.
    Eigen::ArrayXf noise() const
    {
        waveform removed = waveform::Zero(2 * spectrum.size());
        removed.head(spectrum.size()) = spectrum * (2 - 2 * gains);
        return inverse_fourier(removed).real();
    }

    waveform spectrum;
    Eigen::ArrayXf gains;
    double passed; //!< the share of the noise
};

} // namespace

rebuilt_envelope::rebuilt_envelope(const waveform_view& z)
{
    const Eigen::ArrayXf modulus = z.abs2().sqrt();
    const auto mean = static_cast<float>(modulus.sum() / std::max(count_samples(z), 1.0));
    const Eigen::ArrayXf ripple = half_spectrum((modulus > 0).select(modulus / mean - 1, 0)).abs2();
    const Eigen::ArrayXd phase = phase_deviation(z);
    phase_smoother smoother(phase, ripple);
    Eigen::ArrayXf turn = smoother.noise().head(z.size());
    if (const Eigen::ArrayXd keyed = keyed_phase(phase, phase - turn.cast<double>());
        keyed.size() > 0) {
        if (phase_smoother other(phase - keyed, ripple); other.passed < smoother.passed) {
            smoother = std::move(other);
            turn = smoother.noise().head(z.size());
        }
    }
    waveform smoothed(z.size());
    smoothed.real() = turn.cos();
    smoothed.imag() = -turn.sin();
    smoothed *= z;
    weigh(smoothed, (modulus > 0).select(mean / modulus, 0).eval());
    cleaned_signal cleaned = extrinsic_reference(z, std::move(smoothed), smoother.passed / 2);
    set_gain(cleaned, mean);
    d_reference = std::move(cleaned.reference);
    d_passed = std::move(smoother.gains);
}

double rebuilt_envelope::absorbed(const waveform_view& other) const
{
    const Eigen::ArrayXf power = half_spectrum((other * d_reference.conjugate()).imag()).abs2();
    return (d_passed * power).sum() / (power.sum() + 1e-30);
}

} // namespace gr::bca
