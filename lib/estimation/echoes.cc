// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/echoes.h"

#include "kernels/sequence.h"

#include <algorithm>

namespace gr::bca {

std::complex<double> cross_product(kernels::signal a, kernels::signal b, int lag)
{
    return lag >= 0 ? kernels::lagged_product(a, b, lag)
                    : std::conj(kernels::lagged_product(b, a, -lag));
}

lagged_ties
measure_lagged_ties(kernels::signal a, kernels::signal b, int longest_lag, double independent)
{
    // Variances that one lag in a hundred thousand exceeds by chance.
    constexpr double significance = 12;
    const double energies = cross_product(a, a, 0).real() * cross_product(b, b, 0).real();
    lagged_ties ties;
    for (int lag = -longest_lag; lag <= longest_lag; ++lag) {
        const double square = lag == 0 ? 0 : std::norm(cross_product(a, b, lag)) / energies;
        if (square * independent > significance) {
            ties.total += square;
            ties.peak = std::max(ties.peak, square);
            ties.reach = std::max(ties.reach, std::abs(lag));
        }
    }
    return ties;
}

} // namespace gr::bca
