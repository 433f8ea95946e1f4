// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/extent.h"

#include "survey/bands.h"

namespace gr::bca::survey {

signal_band find_signal(const Eigen::ArrayXd& spectrum, double passband, double sinr_db)
{
    const double noise = spectrum.mean() / passband / (1 + std::pow(10, sinr_db / 10));
    // What is left of the noise beside the signal would count toward its width.
    const double threshold = std::min(2 * noise, spectrum.maxCoeff() / 2);
    const Eigen::ArrayXd signal = (spectrum > threshold).select(spectrum - threshold / 2, 0);
    const auto bins = static_cast<double>(signal.size());
    const Eigen::ArrayXd frequencies =
        Eigen::ArrayXd::LinSpaced(signal.size(), -0.5, 0.5 - 1 / bins);
    return { (signal * frequencies).sum() / std::max(signal.sum(), 1e-300),
             occupied_part(signal).width() };
}

Index leading_pause(const waveform_view& z, double sinr_db)
{
    // A pause also holds what the filters and the other transmitters leave in it.
    constexpr double deepest_pause_db = 15;
    const double snr = std::pow(10, std::min(sinr_db, deepest_pause_db) / 10);
    // The power that is equally likely with and without a Gaussian signal.
    const double even = std::log1p(snr) * (1 + snr) / (snr * snr);
    double evidence = 0;
    double most = 0;
    Index pause = 0;
    for (Index n = 0; n < z.size(); ++n) {
        evidence += even - std::norm(z(n));
        if (evidence > most) {
            most = evidence;
            pause = n + 1;
        }
    }
    return pause;
}

} // namespace gr::bca::survey
