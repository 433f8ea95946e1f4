// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/bands.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>
#include <numeric>

namespace gr::bca::survey {
namespace {

//! Resolves a 12.5 kHz channel in 2.4 MHz.
constexpr std::size_t most_bins = 1024;
constexpr std::size_t fewest_bins = 16;
//! After this many averages, noise stays well within the threshold.
constexpr std::size_t least_averages = 32;
//! Above the skirts of a receiver's filter, and below the signals unless they fill the band.
constexpr double floor_quantile = 0.2;
//! A band reaches 6 dB over the floor, and lasts while it stays 4 dB over, so ripple cannot split
//! it.
constexpr double peak_over_floor = 4;
constexpr double edge_over_floor = 2.5;
//! Keeps the floor of a noiseless signal above the window's leakage and the rounding of floats.
constexpr double dynamic_range = 1e-9;

//! Welch's estimate with a Hann window, summed over the channels, with -0.5 first.
std::vector<double> power_spectrum(const stretch& channels, std::size_t bins)
{
    std::vector<double> window(bins);
    for (std::size_t n = 0; n < bins; ++n) {
        window[n] =
            std::pow(std::sin(M_PI * static_cast<double>(n) / static_cast<double>(bins)), 2);
    }
    Eigen::FFT<double> fft;
    std::vector<std::complex<double>> piece(bins);
    std::vector<std::complex<double>> transformed;
    std::vector<double> spectrum(bins);
    for (const std::vector<sample>& channel : channels) {
        for (std::size_t start = 0; start + bins <= channel.size(); start += bins) {
            for (std::size_t n = 0; n < bins; ++n) {
                piece[n] = window[n] * std::complex<double>(channel[start + n]);
            }
            fft.fwd(transformed, piece);
            for (std::size_t k = 0; k < bins; ++k) {
                spectrum[(k + bins / 2) % bins] += std::norm(transformed[k]);
            }
        }
    }
    return spectrum;
}

double floor_of(std::vector<double> spectrum)
{
    std::sort(spectrum.begin(), spectrum.end());
    const auto index =
        static_cast<std::size_t>(floor_quantile * static_cast<double>(spectrum.size()));
    return std::max(spectrum[index], dynamic_range * spectrum.back());
}

} // namespace

std::vector<band> occupied_bands(const stretch& channels)
{
    std::size_t bins = most_bins;
    while (bins * least_averages > channels.front().size()) {
        bins /= 2;
    }
    if (bins < fewest_bins) {
        return {};
    }
    const std::vector<double> spectrum = power_spectrum(channels, bins);
    const double floor = floor_of(spectrum);
    const auto is_raised = [&](double density) { return density > edge_over_floor * floor; };
    const auto lower_edge = [&](auto bin) {
        const double centre = static_cast<double>(bin - spectrum.begin());
        return std::max((centre - 0.5) / static_cast<double>(bins), 0.0) - 0.5;
    };

    std::vector<band> bands;
    for (auto end = spectrum.begin(); end != spectrum.end();) {
        const auto first = std::find_if(end, spectrum.end(), is_raised);
        end = std::find_if_not(first, spectrum.end(), is_raised);
        if (first != end && *std::max_element(first, end) > peak_over_floor * floor) {
            const double mean = std::accumulate(first, end, 0.0) / static_cast<double>(end - first);
            bands.push_back({ lower_edge(first), lower_edge(end), 10 * std::log10(mean / floor) });
        }
    }
    return bands;
}

} // namespace gr::bca::survey
