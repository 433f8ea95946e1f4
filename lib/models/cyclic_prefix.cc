// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/cyclic_prefix.h"

#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

int find_prefix_lag(const waveform_view& z)
{
    // Shorter delays are those of echoes.
    constexpr Index shortest = 24;
    const Index lags = z.size() / 4 - shortest;
    if (lags < 1) {
        return 0;
    }
    const waveform spectrum = fourier(z, transform_size(z.size() * 5 / 4));
    const Eigen::ArrayXf powers =
        inverse_fourier(spectrum.abs2().cast<sample>()).segment(shortest, lags).abs2();
    Index best = 0;
    const double peak = powers.maxCoeff(&best);
    // Against the delays around it, which a carrier or a narrow band raises too.
    constexpr Index around = 32;
    const Index first = std::max<Index>(best - around, 0);
    const double background =
        std::max(quantile(powers, 0.5),
                 quantile(powers.segment(first, std::min(2 * around, lags - first)), 0.5)) /
        M_LN2;
    return peak > background * std::log(static_cast<double>(lags) / harmful_alarm)
               ? static_cast<int>(best + shortest)
               : 0;
}

waveforms prefix_differences(const waveforms& signals, Index column, int lag)
{
    const Index length = signals.rows() - lag;
    if (length <= 0) {
        return waveforms(0, signals.cols());
    }
    const auto later = signals.bottomRows(length);
    const auto earlier = signals.topRows(length);
    const auto turn_of = [&](const waveform_view& part) {
        return sample(std::polar(1.0, std::arg(inner(part, earlier.col(column)))));
    };
    sample turn = turn_of(later.col(column));
    // The prefixes alone tell it far better, and the first guess is enough to find them.
    constexpr Index shortest_prefix = 7;
    waveform prefixes = later.col(column);
    const Eigen::ArrayXf misses =
        moving_mean((prefixes - turn * earlier.col(column)).abs2(), shortest_prefix / 2);
    weigh(prefixes, (misses < quantile(misses, 0.05)).cast<float>().eval());
    turn = turn_of(prefixes);
    return (later != sample() && earlier != sample())
        .select((later - turn * earlier) * float{ M_SQRT1_2 }, sample());
}

} // namespace gr::bca
