// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/carriage.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::survey {

double carriage(const std::vector<std::complex<float>>& samples,
                const std::vector<std::complex<float>>& symbols,
                double period,
                int reach)
{
    double best = 0;
    for (int lag = 0; lag <= 2 * reach; ++lag) {
        const auto peak = [&](std::size_t k) {
            return static_cast<std::size_t>(std::lround(lag + static_cast<double>(k) * period));
        };
        // The steps from one symbol to the next do not mind a carrier.
        std::complex<double> along;
        double heard_energy = 1e-30;
        double sent_energy = 1e-30;
        for (std::size_t k = 1; k < symbols.size() && peak(k) < samples.size(); ++k) {
            const std::complex<double> heard = samples[peak(k)] * std::conj(samples[peak(k - 1)]);
            const std::complex<double> sent = symbols[k] * std::conj(symbols[k - 1]);
            along += heard * std::conj(sent);
            heard_energy += std::norm(heard);
            sent_energy += std::norm(sent);
        }
        best = std::max(best, std::norm(along) / (heard_energy * sent_energy));
    }
    return best;
}

} // namespace gr::bca::survey
