// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/spectrum.h"

#include "estimation/work.h"
#include "kernels/selection.h"

#include <fftw3.h>

#include <map>
#include <mutex>

#include <algorithm>

namespace gr::bca {
namespace {

//! Plans are shared by all threads, and last as long as the process.
fftwf_plan plan_for(Index size, int sign, fftwf_complex* from, fftwf_complex* to)
{
    static std::mutex mutex;
    // Never destroyed, since a flowgraph may still run at exit.
    static auto& plans = *new std::map<std::pair<Index, int>, fftwf_plan>;
    const std::lock_guard lock(mutex);
    fftwf_plan& plan = plans[{ size, sign }];
    if (plan == nullptr) {
        fftwf_make_planner_thread_safe(); // other blocks plan too
        plan = fftwf_plan_dft_1d(static_cast<int>(size), from, to, sign, FFTW_ESTIMATE);
    }
    return plan;
}

waveform transform(waveform& input, int sign)
{
    count_work(100 + 6 * input.size());
    waveform output(input.size());
    auto* from = reinterpret_cast<fftwf_complex*>(input.data());
    auto* to = reinterpret_cast<fftwf_complex*>(output.data());
    fftwf_execute_dft(plan_for(input.size(), sign, from, to), from, to);
    return output;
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
    waveform input(size);
    input << z, waveform::Zero(size - z.size());
    return transform(input, FFTW_FORWARD);
}

waveform inverse_fourier(const waveform& spectrum)
{
    waveform input = spectrum * (1 / static_cast<float>(spectrum.size()));
    return transform(input, FFTW_BACKWARD);
}

Eigen::ArrayXf moving_mean(const Eigen::ArrayXf& values, Index reach)
{
    const Index size = values.size();
    reach = std::min(reach, (size - 1) / 2);
    double sum = values.head(reach).cast<double>().sum() + values.tail(reach).cast<double>().sum();
    const double share = 1.0 / static_cast<double>(2 * reach + 1);
    Eigen::ArrayXf means(size);
    for (Index n = 0; n < size; ++n) {
        const double entering = values(n + reach < size ? n + reach : n + reach - size);
        means(n) = static_cast<float>(std::max(sum + entering, 0.0) * share);
        sum += entering - values(n >= reach ? n - reach : n - reach + size);
    }
    return means;
}

float quantile(Eigen::ArrayXf values, double share)
{
    // With this many on its shorter side, a part of them tells it within a few per cent.
    constexpr double telling = 64;
    const auto stride = static_cast<Index>(std::min(share, 1 - share) *
                                           static_cast<double>(values.size()) / telling / 2) |
                        1;
    if (stride > 1) {
        values = values(Eigen::seqN(0, values.size() / stride, stride)).eval();
    }
    count_work(100 + 2 * values.size());
    return kernels::order_statistic(
        values.data(), values.size(),
        static_cast<Index>(share * static_cast<double>(values.size() - 1)));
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
