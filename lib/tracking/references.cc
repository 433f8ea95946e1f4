// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/references.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"

#include <algorithm>

namespace gr::bca {
namespace {

// Lags over which one signal may be a copy of another.
constexpr int copy_reach = 16;

//! The correlations of some signals with another at each lag, a column for each.
matrix correlate_lags(const signal_set& signals, const waveform& reference, int reach)
{
    const waveforms storage = padded(reference, reach);
    return cross_sum(signals,
                     signal_set(storage).part(reach, reference.size()).delays(-reach, reach));
}

} // namespace

bool is_copy(const waveform& signal, const std::vector<cleaned_signal>& others)
{
    constexpr double shared_power = 0.6;
    const int reach = static_cast<int>(std::min<Index>(copy_reach, signal.size() / 16));
    return std::any_of(others.begin(), others.end(), [&](const cleaned_signal& other) {
        return other.model &&
               std::max(correlate_lags(signal_set(waveform_view(signal)), other.reference, reach)
                            .cwiseAbs2()
                            .maxCoeff(),
                        std::norm(inner(signal.conjugate(), other.reference))) >
                   shared_power * energy(signal) * energy(other.reference);
    });
}

bool is_known_carrier(const transmitter& source, const waveform_view& z)
{
    return source.id != 0 && is_carrier(z);
}

bool is_modulated_carrier(const cleaned_signal& cleaned, const waveform_view& z, double least_share)
{
    constexpr double faintest_message = 0.002; // a depth of 3 %
    if (cleaned.model->has_symbols() || cleaned.misfit < faintest_message || !is_carrier(z)) {
        return false;
    }
    // A fade is far slower than any message.
    const waveform ripple = z - static_cast<float>(cleaned.gain) * cleaned.reference;
    return coherence(ripple, 1) - coherence(ripple, z.size() / 16) > least_share;
}

cleaned_signal turned_like(cleaned_signal cleaned, const waveform_view& z)
{
    const double quarters = std::round(std::arg(inner(z, cleaned.reference)) / M_PI_2);
    cleaned.reference *= sample(std::polar(1.0, quarters * M_PI_2));
    return cleaned;
}

void follow_strongest_path(waveform& reference, const adaptation& present)
{
    constexpr double clearly_stronger = 1.5;
    const int reach = static_cast<int>(std::min<Index>(copy_reach, reference.size() / 64));
    // Whitened, or a strong transmitter's chance resemblance would hide a weak one's paths.
    const matrix paths = correlate_lags(present.residual, reference, reach);
    const Eigen::VectorXd whitened =
        times(cholesky(loaded(present.state.noise[0], 1e-6)).whitener(), paths)
            .colwise()
            .squaredNorm();
    const Eigen::VectorXd powers = (whitened.array() > whitened.maxCoeff() / 4)
                                       .select(paths.colwise().squaredNorm().transpose(), 0);
    Index strongest = 0;
    const double excess =
        std::sqrt(powers.maxCoeff(&strongest)) - std::sqrt(clearly_stronger * powers(reach));
    // That resemblance is still in these powers, so alone they must tell beyond it.
    const double chance =
        std::sqrt(present.state.noise[0].trace().real() * energy(reference) *
                  correlation_length(reference, reference) * chance_gain(1, harmless_alarm));
    if (excess > (whitened(strongest) > whitened(reach) ? 0 : chance) &&
        2 * whitened(strongest) > whitened(reach)) {
        reference = padded(reference, reach)
                        .col(0)
                        .segment(2 * Index{ reach } - strongest, reference.size())
                        .eval();
    }
}

} // namespace gr::bca
