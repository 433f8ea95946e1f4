// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Correlation between signals at a lag: the mark of echoes and late channels.

#include "kernels/planar.h"

#include <complex>

namespace gr::bca {

//! The sum of a[n + lag] conj(b[n]), for a lag of either sign.
std::complex<double> cross_product(kernels::signal a, kernels::signal b, int lag);

//! The squared correlation coefficients that stand out from chance, at lags other than zero.
struct lagged_ties {
    double total = 0;
    double peak = 0;
    int reach = 0; //!< the largest such lag, of either sign
};

//! `independent` is the number of independent samples in the product of the two signals.
lagged_ties
measure_lagged_ties(kernels::signal a, kernels::signal b, int longest_lag, double independent);

} // namespace gr::bca
