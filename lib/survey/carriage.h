// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <complex>
#include <vector>

namespace gr::bca::survey {

/*!
 * \brief How surely a waveform carries these symbols, from 0 to 1, on any carrier.
 *
 * The first peaks within `reach` of sample `reach`, and the others follow `period` samples apart.
 */
double carriage(const std::vector<std::complex<float>>& samples,
                const std::vector<std::complex<float>>& symbols,
                double period,
                int reach);

} // namespace gr::bca::survey
