// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/settings.h>

#include <cstddef>

namespace gr::bca {

/*!
 * \brief A contrast of dependent component analysis, for samples at zero mean and unit variance.
 *
 * The samples may have any mean and scale. Throws std::invalid_argument unless they are finite
 * and vary, and beta is positive.
 */
BCA_API double measure_contrast(const double* samples,
                                std::size_t count,
                                contrast kind,
                                double beta = default_beta);

} // namespace gr::bca
