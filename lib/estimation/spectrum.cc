// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/spectrum.h"

#include <unsupported/Eigen/FFT>

#include <algorithm>

namespace gr::bca {
namespace {

Eigen::FFT<float>& transformer()
{
    // It keeps the twiddle factors of each size.
    thread_local Eigen::FFT<float> fft;
    return fft;
}

} // namespace

Index transform_size(Index samples)
{
    Index size = 2;
    while (size < samples) {
        size *= 2;
    }
    return size;
}

waveform fourier(const waveform_view& z, Index size)
{
    waveform input = waveform::Zero(size);
    input.head(z.size()) = z;
    waveform spectrum(size);
    transformer().fwd(spectrum.data(), input.data(), size);
    return spectrum;
}

waveform inverse_fourier(const waveform& spectrum)
{
    waveform z(spectrum.size());
    transformer().inv(z.data(), spectrum.data(), spectrum.size());
    return z;
}

Eigen::ArrayXf moving_mean(const Eigen::ArrayXf& values, Index reach)
{
    const Index size = values.size();
    reach = std::min(reach, (size - 1) / 2);
    double sum = values.head(reach).cast<double>().sum() + values.tail(reach).cast<double>().sum();
    const double share = 1.0 / static_cast<double>(2 * reach + 1);
    Eigen::ArrayXf means(size);
    for (Index n = 0; n < size; ++n) {
        sum += values(n + reach < size ? n + reach : n + reach - size);
        means(n) = static_cast<float>(std::max(sum, 0.0) * share);
        sum -= values(n >= reach ? n - reach : n - reach + size);
    }
    return means;
}

float quantile(Eigen::ArrayXf values, double share)
{
    const auto chosen =
        values.begin() + static_cast<Index>(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), chosen, values.end());
    return *chosen;
}

spectral_line refine_line(const waveform_view& z, double frequency)
{
    const auto length = static_cast<double>(z.size());
    const auto amplitude_at = [&](double at) { return complex(rotated(z, 1, -at).sum()) / length; };
    for (const double bins : { 0.5, 0.25, 0.05 }) {
        const double step = bins * two_pi / length;
        const double below = std::abs(amplitude_at(frequency - step));
        const double above = std::abs(amplitude_at(frequency + step));
        const double bend = 2 * std::abs(amplitude_at(frequency)) - below - above;
        frequency += step * std::clamp((above - below) / (2 * std::max(bend, 1e-30)), -1.0, 1.0);
    }
    return { frequency, amplitude_at(frequency) };
}

spectral_line strongest_line(const waveform_view& z)
{
    const Index size = transform_size(z.size() * 3 / 2);
    Index bin = 0;
    fourier(z, size).abs2().maxCoeff(&bin);
    return refine_line(
        z, std::remainder(two_pi * static_cast<double>(bin) / static_cast<double>(size), two_pi));
}

} // namespace gr::bca
