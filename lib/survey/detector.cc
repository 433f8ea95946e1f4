// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/detector.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <numeric>

namespace gr::bca::survey {
namespace {

//! Their directions tell a signal from its neighbours. The work grows with their square.
constexpr std::size_t most_antennas = 8;
constexpr Index fewest_bins = 16;
//! For the floor of each bin.
constexpr Index least_frames = 32;
//! Above the skirts of a receiver's filter, and below the signals unless they fill the band.
constexpr double floor_quantile = 0.2;
//! A receiver's passband is up to 6 dB above its skirts. What rises further is signals.
constexpr double highest_passband = 4;
//! The passband is smooth over this many bins.
constexpr Index passband_bins = 8;
//! Keeps the floor of a noiseless signal above the window's leakage and the rounding of floats.
constexpr double dynamic_range = 1e-7;
//! Keeps the whitener finite where two antennas are one.
constexpr double loading = 1e-6;
//! A floor is known to 1 dB or so. Five antennas lift 3 dB under the noise to what locks.
constexpr double least_rise = 1.5;
//! Each size of box is this many times the last, so a signal fills some box within 3 dB.
constexpr Index box_ratio = 4;
constexpr Index widest_box = 16;

Index bins_for(Index wanted, std::size_t samples)
{
    Index bins = transform_size(wanted);
    while (bins > fewest_bins && bins * least_frames > 2 * static_cast<Index>(samples)) {
        bins /= 2;
    }
    return bins;
}

//! Without DC. Zeros stand for no sample, and stay.
waveform without_dc(const std::vector<sample>& channel)
{
    waveform z(static_cast<Index>(channel.size()));
    frontend::copy_finite(channel.data(), channel.size(), z.data());
    const sample mean(z.cast<complex>().sum() / std::max(count_samples(z), 1.0));
    for (sample& value : z) {
        value -= value == sample{} ? value : mean;
    }
    return z;
}

//! The mean of bins that hold only noise, each a mean of that many independent cells.
double floor_of(const Eigen::ArrayXf& spectrum, double cells)
{
    return quantile(spectrum, floor_quantile) * cells / least_chance_gain(cells, floor_quantile);
}

//! The mean covariance in each group of `passband_bins`.
std::vector<matrix> covariances_across(const short_time_spectra& spectra)
{
    const Index bins = spectra[0].rows();
    bin_covariances all(bins, static_cast<Index>(spectra.size()));
    for (Index frame = 0; frame < spectra[0].cols(); ++frame) {
        all.add(spectra, frame, 0, bins);
    }
    std::vector<matrix> parts(bins / passband_bins, matrix::Zero(all.antennas, all.antennas));
    for (Index bin = 0; bin < bins; ++bin) {
        parts[bin / passband_bins] += all.at(bin) / (all.frames(bin) * passband_bins);
    }
    return parts;
}

matrix quiet_covariance(std::vector<matrix> parts)
{
    std::sort(parts.begin(), parts.end(),
              [](const matrix& a, const matrix& b) { return a.trace().real() < b.trace().real(); });
    parts.resize(static_cast<std::size_t>(floor_quantile * static_cast<double>(parts.size())) + 1);
    matrix mean = std::accumulate(parts.begin() + 1, parts.end(), parts.front()) /
                  static_cast<double>(parts.size());
    // Each antenna's floor has been scaled to 1, which a capture without noise stays far below.
    mean.diagonal() = mean.diagonal().real().cwiseMax(1 / highest_passband).cast<complex>();
    return mean;
}

//! The noise's level in each bin, after the whitener.
Eigen::ArrayXf passband(const std::vector<matrix>& parts, const matrix& whitener, double frames)
{
    const auto antennas = static_cast<double>(whitener.rows());
    const double cells = frames * passband_bins / correlated_bins;
    // Marchenko and Pastur's lower edge.
    const double least_of_noise = std::pow(1 - std::sqrt(std::min(antennas / cells, 0.5)), 2);
    Eigen::ArrayXf means(parts.size());
    Eigen::ArrayXf least(parts.size());
    for (Index k = 0; k < means.size(); ++k) {
        const Eigen::VectorXd values =
            decompose(times_adjoint(times(whitener, parts[k]), whitener)).values;
        means(k) = static_cast<float>(values.mean());
        // Where signals leave one direction free, that shows the noise under them.
        least(k) = antennas > 1 ? static_cast<float>(values(0) / least_of_noise) : 0;
    }
    const auto floor = static_cast<float>(std::max(floor_of(means, antennas * cells), 1.0));
    const Eigen::ArrayXf levels =
        least.max(floor).min(floor * static_cast<float>(highest_passband));
    return levels.transpose().replicate(passband_bins, 1).reshaped();
}

} // namespace

detector::detector(const stretch& excerpt, std::uint64_t length, Index wanted_bins)
    : d_bins(bins_for(wanted_bins, excerpt.front().size())),
      // There are two cells for each sample, and nearly as many boxes again.
      d_false_alarm(harmless_alarm / (4 * static_cast<double>(length) + 1))
{
    measure_floor(excerpt);
}

void detector::measure_floor(const stretch& excerpt)
{
    short_time_spectra spectra;
    std::vector<double> scales;
    for (std::size_t k = 0; k < excerpt.size() && spectra.size() < most_antennas; ++k) {
        const waveforms spectrum = short_time_spectrum(without_dc(excerpt[k]), d_bins);
        const Eigen::ArrayXf density =
            spectrum.abs2().rowwise().sum() / static_cast<float>(spectrum.cols());
        if (density.allFinite() && density.maxCoeff() > 0) {
            d_antennas.push_back(k);
            scales.push_back(1 / std::sqrt(std::max<double>(quantile(density, floor_quantile),
                                                            dynamic_range * density.maxCoeff())));
            spectra.emplace_back(spectrum * static_cast<float>(scales.back()));
        }
    }
    if (spectra.empty()) {
        return;
    }
    const std::vector<matrix> parts = covariances_across(spectra);
    const matrix noise = quiet_covariance(parts);
    d_is_filled = decompose(noise).values(0) * highest_passband < noise.diagonal().real().mean();
    const matrix whitener = cholesky(loaded(noise, loading)).whitener();
    d_whitener = whitener * Eigen::VectorXd::Map(scales.data(), noise.rows()).asDiagonal();
    d_scales = passband(parts, whitener, static_cast<double>(spectra[0].cols())).rsqrt();
}

short_time_spectra detector::whitened(const stretch& piece) const
{
    waveforms antennas(piece.front().size(), d_antennas.size());
    for (Index k = 0; k < antennas.cols(); ++k) {
        antennas.col(k) = without_dc(piece[d_antennas[k]]);
    }
    const waveforms white = combine(d_whitener, antennas);
    short_time_spectra spectra;
    for (Index k = 0; k < white.cols(); ++k) {
        weigh(spectra.emplace_back(short_time_spectrum(white.col(k), d_bins)), d_scales);
    }
    return spectra;
}

// From small boxes to large. What is found is clipped, so that it does not light up those around.
Eigen::Array<bool, -1, -1> detector::standing_out(Eigen::ArrayXXf power) const
{
    Eigen::Array<bool, -1, -1> found = decltype(found)::Zero(power.rows(), power.cols());
    constexpr auto clipped = static_cast<float>(least_rise * least_rise);
    for (Index length = 1; length <= frames_per_piece; length *= box_ratio) {
        const Index frames = std::min(length, power.cols());
        for (Index width = 1; width <= widest_box; width *= box_ratio) {
            const double cells = static_cast<double>(d_antennas.size() * frames) *
                                 std::max(static_cast<double>(width) / correlated_bins, 1.0);
            const double rise = std::max(chance_gain(cells, d_false_alarm) / cells, least_rise);
            const auto threshold = static_cast<float>(rise * static_cast<double>(width * frames));
            for (Index start = 0; start < power.cols(); start += frames) {
                const Index frame = std::min(start, power.cols() - frames);
                Eigen::ArrayXf sums = power.col(frame);
                for (Index k = 1; k < frames; ++k) {
                    sums += power.col(frame + k);
                }
                for (Index bin = 0; bin < d_bins; bin += width) {
                    if (std::accumulate(&sums(bin), &sums(bin) + width, 0.0F) > threshold) {
                        found.block(bin, frame, width, frames) = true;
                        auto box = power.block(bin, frame, width, frames);
                        box = box.min(clipped);
                    }
                }
            }
        }
    }
    return found;
}

detection detector::detect(const stretch& piece) const
{
    const Index frames = std::max<Index>(static_cast<Index>(piece.front().size()) / hop() - 1, 0);
    detection result{ Eigen::ArrayXXf::Zero(d_bins, frames), nothing() };
    if (frames == 0 || d_antennas.empty()) {
        return result;
    }
    short_time_spectra spectra = whitened(piece);
    for (const waveforms& spectrum : spectra) {
        result.power += spectrum.abs2() / static_cast<float>(spectra.size());
    }
    result.power = result.power.isFinite().select(result.power, 0);
    // A receiver's gain may be higher here than it mostly is.
    const auto gain = static_cast<float>(std::max(
        floor_of(result.power.rowwise().mean(), static_cast<double>(frames * spectra.size())),
        1.0));
    for (waveforms& spectrum : spectra) {
        spectrum *= 1 / std::sqrt(gain);
    }
    const Eigen::Array<bool, -1, -1> found = standing_out(result.power / gain) && result.power > 0;
    for (Index frame = 0; frame < frames; ++frame) {
        const bool* const begin = &found(0, frame);
        const bool* const end = begin + d_bins;
        for (const bool* first = std::find(begin, end, true); first != end;) {
            const bool* const last = std::find(first, end, false);
            result.occupied.add(spectra, frame, first - begin, last - first);
            first = std::find(last, end, true);
        }
    }
    return result;
}

} // namespace gr::bca::survey
