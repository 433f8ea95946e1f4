// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/varying_power.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"
#include "kernels/streams.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

constexpr Index time_cell = 4;
constexpr Index frame = 64;
constexpr Index frames_a_cell = 4;
constexpr Index bins_a_cell = 2;

//! What a first-order predictor leaves, with white noise at its former power.
waveform innovations(const waveform_view& z)
{
    const Index pairs = z.size() - 1;
    const complex weight = inner(z.tail(pairs), z.head(pairs)) / (energy(z) + 1e-30);
    const waveform rest = (z.tail(pairs) - sample(weight) * z.head(pairs)) /
                          static_cast<float>(std::sqrt(1 + std::norm(weight)));
    return (z.tail(pairs) != sample() && z.head(pairs) != sample()).select(rest, sample());
}

bool is_peaky(const waveform_view& z)
{
    // The log of Gaussian noise's power has this mean and deviation.
    constexpr double gaussian_mean = -0.5772;
    constexpr double deviation = M_PI / 2.449;
    // As much as being 10 dB down for a quarter of the time gives.
    constexpr double least_excess = 0.3;
    const double count = count_samples(z);
    const Eigen::ArrayXf powers = z.abs2() * static_cast<float>(count / (energy(z) + 1e-30));
    const double excess =
        gaussian_mean - (powers > 0).select((powers + 1e-6F).log(), 0).sum() / count;
    const double independent = count / std::min(correlation_length(z, z), 16.0);
    return excess > std::max(least_excess,
                             gaussian_quantile(costly_alarm) * deviation / std::sqrt(independent));
}

double lowest_power(const waveform_view& z)
{
    // The mean of 8 samples of noise is below this share of its power in a tenth of the cells,
    // which is what the quantile comes to if a third of them are pauses.
    constexpr Index cell = 8;
    constexpr double lowest_share = 0.03;
    constexpr double bias = 0.6;
    std::vector<float> energies(z.size() / cell);
    kernels::chunk_energies(z.data(), z.size() / cell * cell, cell, energies.data());
    std::vector<float> whole;
    for (std::size_t k = 0; k < energies.size(); ++k) {
        if (count_samples(z.segment(static_cast<Index>(k) * cell, cell)) == cell) {
            whole.push_back(energies[k]);
        }
    }
    return whole.empty()
               ? energy(z) / std::max(count_samples(z), 1.0)
               : quantile(Eigen::ArrayXf::Map(whole.data(), static_cast<Index>(whole.size())),
                          lowest_share) /
                     (bias * cell);
}

} // namespace

tiling tile_in_time(const waveforms& signals)
{
    return { signals.topRows(signals.rows() / time_cell * time_cell), time_cell };
}

tiling tile_in_time_and_frequency(const waveforms& signals)
{
    // Frames overlap by half under a sine window, and count each sample twice.
    const Index groups = std::max<Index>(signals.rows() / (frame / 2) - 1, 0) / frames_a_cell;
    const Eigen::ArrayXf window = tukey_window(frame, 0.5).sqrt();
    tiling result{ waveforms(groups * frames_a_cell * frame, signals.cols()),
                   frames_a_cell * bins_a_cell };
    for (Index k = 0; k < signals.cols(); ++k) {
        for (Index n = 0; n < groups * frames_a_cell; ++n) {
            waveform part = signals.col(k).segment(n * frame / 2, frame);
            weigh(part, window);
            result.values.col(k)(
                Eigen::seqN(n / frames_a_cell * frames_a_cell * frame + n % frames_a_cell, frame,
                            frames_a_cell)) = fourier(part, frame);
        }
    }
    return result;
}

bool has_varying_power(const waveform_view& z)
{
    constexpr double fewest = 32;
    return count_samples(z) >= fewest && (is_peaky(z) || is_peaky(innovations(z)));
}

double power_in_pauses(const waveform_view& z)
{
    // Beside a carrier, the pauses are those of the message. A steady narrow signal has none.
    const waveform message = z.size() > 1 ? innovations(z) : waveform();
    return is_peaky(z) || !is_peaky(message) ? lowest_power(z) : lowest_power(message);
}

} // namespace gr::bca
