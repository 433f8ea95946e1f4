// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/spurs.h"

#include "estimation/dependence.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <cmath>

namespace gr::bca {
namespace {

constexpr Index shortest = 1024;
// Bins to each side of a line that give its background.
constexpr Index background_reach = 32;

//! Each bin's power and its background, a column for each antenna.
std::pair<Eigen::ArrayXXf, Eigen::ArrayXXf> periodograms(waveforms signals)
{
    weigh(signals, tukey_window(signals.rows(), 0.25));
    const Index size = transform_size(signals.rows());
    Eigen::ArrayXXf powers(size, signals.cols());
    Eigen::ArrayXXf backgrounds(size, signals.cols());
    for (Index a = 0; a < signals.cols(); ++a) {
        powers.col(a) = fourier(signals.col(a), size).abs2();
        // Clipping, twice over, keeps a line out of its own background.
        backgrounds.col(a) = moving_mean(powers.col(a), background_reach);
        for (int round = 0; round < 2; ++round) {
            backgrounds.col(a) =
                moving_mean(powers.col(a).min(3 * backgrounds.col(a)), background_reach);
        }
    }
    return { powers, backgrounds };
}

//! To within 3 dB, from quarter to quarter.
bool is_steady(const waveform_view& z, spectral_line line)
{
    constexpr Index parts = 4;
    const Index part = z.size() / parts;
    const Eigen::ArrayXf powers = rotated(z, 1, -line.frequency)
                                      .head(parts * part)
                                      .reshaped(part, parts)
                                      .colwise()
                                      .sum()
                                      .abs2()
                                      .transpose();
    return 2 * powers.minCoeff() > powers.maxCoeff();
}

} // namespace

waveform spur::over(instant from, Index length) const
{
    return rotated(waveform::Ones(length),
                   amplitude * std::polar(1.0, tone.at(static_cast<double>(from))), tone.rate);
}

bool spur::is_modulated(const waveform_view& z) const
{
    // The sidebands of AM, of keying and of narrow FM mirror each other about their carrier.
    waveform rest = rotated(z, 1, -tone.rate);
    rest -= rest.mean();
    // Each pair of frequencies counts twice.
    return broadband_dependence(rest, rest.conjugate()) > 2 * chance_gain(1, costly_alarm);
}

spur spur::corrected(const waveform_view& left, instant from) const
{
    const Index half = left.size() / 2;
    const auto measure = [&](Index begin) {
        const auto part = left.segment(begin, half);
        const spur unit{ antenna, 1, tone };
        return amplitude +
               inner(part, unit.over(from + begin, half)) / std::max(count_samples(part), 1.0);
    };
    const complex early = measure(0);
    const complex late = measure(half);
    return { antenna, std::abs(early + late) / 2,
             tone.corrected(static_cast<double>(from + half), static_cast<double>(left.size()),
                            std::arg(early + late),
                            std::arg(late * std::conj(early)) / static_cast<double>(half)) };
}

std::vector<spur> find_spurs(const waveforms& signals, instant start, bool is_full)
{
    const Index antennas = signals.cols();
    if (antennas < 2 || signals.rows() < shortest) {
        return {};
    }
    const auto [powers, backgrounds] = periodograms(signals);
    const auto size = static_cast<double>(powers.rows());
    // One Rayleigh channel in 200 is this much weaker on all other antennas.
    const auto weaker = static_cast<float>(std::min(
        std::pow(0.005 / static_cast<double>(antennas), 1 / static_cast<double>(antennas - 1)),
        0.025));
    const auto chance = static_cast<float>(-std::log(costly_alarm));
    const Eigen::ArrayXXf shown = (powers > chance * backgrounds).cast<float>();
    const Eigen::ArrayXf showing = shown.rowwise().sum();
    const Eigen::ArrayXf levels = powers.colwise().sum();
    std::vector<spur> found;
    for (Index a = 0; a < antennas; ++a) {
        Eigen::ArrayXf others = Eigen::ArrayXf::Zero(powers.rows());
        float loudest = 0;
        for (Index b = 0; b < antennas; ++b) {
            if (b != a) {
                others = others.max(powers.col(b).max(backgrounds.col(b)));
                loudest = std::max(loudest, levels(b));
            }
        }
        const auto significant = static_cast<float>(std::log(size / harmful_alarm));
        const Eigen::ArrayXf candidates =
            is_full
                ? powers.col(a).eval()
                : (showing == 1 && weaker * powers.col(a) > others).select(powers.col(a), 0).eval();
        Index bin = 0;
        const float peak =
            (candidates > significant * backgrounds.col(a)).select(candidates, 0).maxCoeff(&bin);
        // Beside dead antennas, every transmitter is on one alone. And one bin from 0 Hz is DC.
        if (peak == 0 || backgrounds.col(a).sum() > 10 * loudest ||
            std::min(bin, powers.rows() - bin) < 2) {
            continue;
        }
        // The skirt of a line that all antennas hear may stand out on one alone.
        if (peak < powers(bin - 1, a) || peak < powers(bin + 1, a)) {
            continue;
        }
        const spectral_line line =
            refine_line(signals.col(a), two_pi * static_cast<double>(bin) / size);
        if (!is_steady(signals.col(a), line)) {
            continue;
        }
        found.push_back(
            { a,
              std::abs(line.amplitude) * static_cast<double>(signals.rows()) /
                  count_samples(signals.col(a)),
              { static_cast<double>(start), std::arg(line.amplitude), line.frequency } });
    }
    return found;
}

bool is_full_without_carriers(const adaptation& result)
{
    const estimate& state = result.state;
    if (state.size() < state.antennas() || result.count == 0) {
        return false;
    }
    bool has_symbols = false;
    bool has_clear_line = false;
    bool has_mixed_line = false;
    for (int k = 0; k < state.size(); ++k) {
        const model_fit& fit = state.transmitters[k].fit;
        const auto z = result.cleaned_outputs.col(k);
        if (fit.model && fit.model->has_symbols()) {
            has_symbols = true;
        } else if (std::norm(strongest_line(z).amplitude) >
                   0.2 * mean_power(z)) { // keying leaves half
            (fit.model && !fit.reliable ? has_mixed_line : has_clear_line) = true;
        }
    }
    // Without symbols beside it, a poor fit may be that of two carriers which have not parted yet.
    return !has_clear_line && (has_symbols || !has_mixed_line);
}

waveforms beside_transmitters(const adaptation& result)
{
    waveforms rest = result.residual;
    for (int k = 0; k < result.state.size(); ++k) {
        const cleaned_signal& one = result.references[k];
        if (one.model && is_carrier(one.reference)) {
            waveform carrier = one.reference;
            keep_known(carrier, result.residual.col(0));
            rest += combine(result.state.transmitters[k].signature(result.samples.middle()),
                            signal_set(waveform_view(carrier)));
        }
    }
    return rest;
}

} // namespace gr::bca
