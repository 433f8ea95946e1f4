// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/band_edges.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Fewer samples leave too few bins in the edges; more would only take longer.
constexpr Eigen::Index fewest_samples = 512;
constexpr Eigen::Index most_samples = 4096;
// Bins on either side over which the spectrum is smoothed.
constexpr Eigen::Index smoothing = 16;
// The band is where the spectrum is 6 dB above the noise and within 17 dB of its top.
constexpr double above_noise = 4;
constexpr float below_top = 0.02F;
// Chance gives the best of the rates a significance of about 12.
constexpr double least_significance = 20;
// Bins over which the two edges keep one phase, even through a little echo.
constexpr Eigen::Index patch = 16;

} // namespace

double band_edge_meter::incoherence(kernels::signal z, std::size_t length, double floor)
{
    for (d_size = most_samples; d_size > static_cast<Eigen::Index>(length);) {
        d_size /= 2;
    }
    if (d_size < fewest_samples) {
        return 0;
    }
    transform(z, 0, d_spectrum);
    find_band(floor);
    const double symbol_rate = find_symbol_rate();
    if (symbol_rate == 0) {
        return 0;
    }
    // The envelope cannot tell a rate from its alias. Under two samples a symbol, that is the one.
    double least = HUGE_VAL;
    for (const double rate : { symbol_rate, static_cast<double>(d_size) - symbol_rate }) {
        if (rate == symbol_rate || rate < static_cast<double>((d_levels > 0).count())) {
            transform(z, rate, d_shifted);
            least = std::min(least, compare_edges(rate));
        }
    }
    return least;
}

//! The spectrum of the tapered signal, moved up by `shift` bins.
void band_edge_meter::transform(kernels::signal z, double shift, Eigen::ArrayXcf& spectrum)
{
    constexpr float ramp_share = 0.1F;
    const std::complex<double> turn =
        std::polar(1.0, 2 * M_PI * shift / static_cast<double>(d_size));
    std::complex<double> phasor = 1;
    d_time.resize(d_size);
    for (Eigen::Index n = 0; n < d_size; ++n, phasor *= turn) {
        const float depth = static_cast<float>(std::min(n + 1, d_size - n)) /
                            (ramp_share * static_cast<float>(d_size));
        d_time(n) = std::complex<float>(z.re[n], z.im[n]) * std::complex<float>(phasor) *
                    std::min(depth, 1.0F);
    }
    spectrum.resize(d_size);
    d_fft.fwd(spectrum.data(), d_time.data(), d_size);
}

void band_edge_meter::find_band(double floor)
{
    const auto power = [this](Eigen::Index bin) {
        return static_cast<double>(std::norm(d_spectrum(bin & (d_size - 1))));
    };
    d_levels.resize(d_size);
    double window = 0;
    for (Eigen::Index bin = -smoothing; bin < smoothing; ++bin) {
        window += power(bin);
    }
    std::complex<double> lag_one;
    for (Eigen::Index bin = 0; bin < d_size; ++bin) {
        window += power(bin + smoothing);
        d_levels(bin) = static_cast<float>(window / (2 * smoothing + 1));
        window -= power(bin - smoothing);
        lag_one += std::complex<double>(d_time((bin + 1) & (d_size - 1)) * std::conj(d_time(bin)));
    }
    d_centre = std::lround(std::arg(lag_one) / (2 * M_PI) * static_cast<double>(d_size));
    const float least = std::max(static_cast<float>(above_noise * floor) * d_levels.mean(),
                                 below_top * d_levels.maxCoeff());
    d_levels = (d_levels > least).select(d_levels, 0);
}

//! In bins, or 0. With the band flattened, the envelope has a strong line at the symbol rate.
double band_edge_meter::find_symbol_rate()
{
    // Edges overlap by the roll-off, at most 1: the rate is at least half of the band.
    constexpr double least_rate_share = 0.5;
    d_shifted = (d_levels > 0).select(d_spectrum * d_levels.rsqrt(), 0);
    d_fft.inv(d_time.data(), d_shifted.data(), d_size);
    d_long_time.setZero(2 * d_size);
    d_long_time.head(d_size) = d_time.abs2() - d_time.abs2().mean();
    d_long_spectrum.resize(2 * d_size);
    d_fft.fwd(d_long_spectrum.data(), d_long_time.data(), 2 * d_size);

    const auto band = static_cast<double>((d_levels > 0).count());
    const auto size = static_cast<double>(d_size);
    Eigen::Index best = 0;
    double best_significance = least_significance;
    for (auto k = std::max<Eigen::Index>(std::lround(2 * least_rate_share * band), 1);
         k <= d_size + 1; ++k) {
        const double rate = static_cast<double>(k) / 2;
        const double overlap =
            std::max<double>(band - rate, patch) + std::max(band + rate - size, 0.0);
        const double significance = std::norm(d_long_spectrum(k)) * size * size / overlap;
        if (significance > best_significance) {
            best_significance = significance;
            best = k;
        }
    }
    if (best == 0) {
        return 0;
    }
    const double below = std::abs(d_long_spectrum(best - 1));
    const double above = std::abs(d_long_spectrum(best + 1));
    const double bend = 2 * std::abs(d_long_spectrum(best)) - below - above;
    return (static_cast<double>(best) + (bend > 0 ? (above - below) / (2 * bend) : 0)) / 2;
}

//! The share of the product of the upper edge and the lower that is out of phase with the rest.
double band_edge_meter::compare_edges(double symbol_rate) const
{
    const Eigen::Index rate = std::lround(symbol_rate);
    const auto product = [&](Eigen::Index offset) {
        const Eigen::Index bin = (d_centre + offset) & (d_size - 1);
        const bool in_both = d_levels(bin) > 0 && d_levels((bin - rate) & (d_size - 1)) > 0;
        return in_both ? std::complex<double>(d_spectrum(bin) * std::conj(d_shifted(bin))) : 0.0;
    };
    double across = 0;
    double total = 0;
    for (Eigen::Index first = 0; first < d_size / 2; first += patch) {
        std::complex<double> sum;
        for (Eigen::Index k = first; k < first + patch; ++k) {
            sum += product(k);
        }
        for (Eigen::Index k = first; k < first + patch && std::norm(sum) > 0; ++k) {
            across += std::pow((product(k) * std::conj(sum)).imag(), 2) / std::norm(sum);
            total += std::norm(product(k));
        }
    }
    return total > 0 ? across / total : 0;
}

} // namespace gr::bca
