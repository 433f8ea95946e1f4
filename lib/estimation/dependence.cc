// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/dependence.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"
#include "estimation/spectrum.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {

double shared_power(const signal_set& outputs)
{
    // Stretches short enough for one newcomer to be alone in.
    constexpr Index stretch = 512;
    // Outputs have about unit power. Far below that they hold noise, which the filter correlates.
    constexpr double on_the_air = 0.1;
    // Keyed signals that overlap by chance share less.
    constexpr double least_shared_power = 0.4;
    double most = 0;
    for (Index at = 0; at < outputs.length; at += stretch) {
        const signal_set z = outputs.part(at, std::min(stretch, outputs.length - at));
        const matrix products = gram(z) / static_cast<double>(z.length);
        for (Index i = 0; i < z.size(); ++i) {
            for (Index j = 0; j < i; ++j) {
                const auto [less, more] =
                    std::minmax({ products(i, i).real(), products(j, j).real() });
                const double shared = std::norm(products(i, j)) / (less * more);
                if (shared > std::max(most, least_shared_power) && more > on_the_air &&
                    less > 0.03 * more &&
                    -std::log1p(-shared) *
                            (static_cast<double>(z.length) / correlation_length(z[i], z[j]) - 1) >
                        -std::log(harmful_alarm)) {
                    most = shared;
                }
            }
        }
    }
    return most;
}

bool fade_together(const signal_set& z)
{
    constexpr Index stretch = 128;
    constexpr double telling_share = 0.2; // Rayleigh fading on two antennas gives 0.5
    double shared = 0;
    double all = 0;
    for (Index at = 0; at + stretch <= z.length; at += stretch) {
        const signal_set part = z.part(at, stretch);
        const matrix products = gram(part);
        for (Index i = 0; i < z.size(); ++i) {
            for (Index j = 0; j < i; ++j) {
                const double powers = (products(i, i) * products(j, j)).real();
                shared += std::norm(products(i, j)) -
                          2 * powers * correlation_length(part[i], part[j]) / stretch;
                all += powers;
            }
        }
    }
    return shared * static_cast<double>(z.size() - 1) > telling_share * all;
}

leak_reading read_leak(const signal_set& outputs, Index index)
{
    constexpr Index stretch = 256;
    constexpr int reach = 3;
    signal_set others = outputs;
    others.rows.erase(others.rows.begin() + index);
    leak_reading reading{ std::numeric_limits<double>::infinity(), 0 };
    Index quietest = 0;
    for (Index at = reach; at + stretch + reach <= outputs.length; at += stretch) {
        const double ratio = energy(outputs[index].segment(at, stretch)) /
                             summed_powers(others.part(at, stretch)).sum();
        if (ratio < reading.at_most) {
            reading.at_most = ratio;
            quietest = at;
        }
    }
    constexpr double pause = 0.1;
    if (reading.at_most < pause) {
        const signal_set own =
            signal_set(&outputs.rows[index], 1, outputs.length).part(quietest, stretch);
        const signal_set delays = others.part(quietest, stretch).delays(-reach, reach);
        const double share =
            cholesky(loaded(gram(delays), 1e-3)).innovations(cross_sum(own, delays)).squaredNorm() /
            energy(own[0]);
        const double chance = chance_gain(static_cast<double>(delays.size()), costly_alarm) *
                              correlation_length(own[0], delays[0]) / stretch;
        reading.found = -std::log1p(-share) > chance ? share * reading.at_most : 0;
    }
    return reading;
}

double broadband_dependence(const waveform_view& a, const waveform_view& b)
{
    // The strongest bins count no more than the next. A few lines fill this many.
    constexpr double limited_bins = 12;
    const Eigen::ArrayXf taper = tukey_window(a.size(), 0.5);
    const Index size = transform_size(a.size());
    const auto spectrum = [&](const waveform_view& z) {
        return fourier(z * taper / static_cast<float>(std::sqrt(energy(z)) + 1e-30), size);
    };
    waveform products = spectrum(a) * spectrum(b).conjugate();
    const Eigen::ArrayXf sizes = products.abs2().sqrt() + 1e-30F;
    weigh(products,
          (quantile(sizes, std::max(1 - limited_bins / static_cast<double>(size), 0.0)) / sizes)
              .min(1)
              .eval());
    // The taper and the padding make neighbouring bins alike.
    const double alike = static_cast<double>(size) * taper.square().square().sum() /
                         std::pow(taper.square().sum(), 2);
    return std::norm(products.sum()) / (alike * energy(products) + 1e-30);
}

} // namespace gr::bca
