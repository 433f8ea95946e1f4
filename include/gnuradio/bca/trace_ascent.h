// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/api.h>
#include <gnuradio/bca/settings.h>

#include <complex>
#include <vector>

namespace gr::bca {

//! Real values, row by row.
using real_rows = std::vector<std::vector<double>>;
//! Complex values, row by row.
using complex_rows = std::vector<std::vector<std::complex<double>>>;

/*!
 * \brief Every iterate of the paper's subgradient ascent on one block, for studying convergence.
 *
 * The samples are centred, reduced to one principal component for each row of `start`, and
 * whitened, as in the separators. Throws std::invalid_argument for input that allows no ascent.
 *
 * \param samples inputs by samples
 * \param start outputs by inputs, with independent rows
 * \param steps the step size of each iteration
 * \param alpha up to 1; 0 chooses from the data
 * \return the start, as far as it lies in those components, then the matrix after each step
 */
BCA_API std::vector<real_rows> trace_ascent(const real_rows& samples,
                                            const real_rows& start,
                                            const std::vector<double>& steps,
                                            objective kind = objective::J21,
                                            double alpha = 1);

//! The same for complex samples, where each output has a range on its real and its imaginary rail.
BCA_API std::vector<complex_rows> trace_ascent(const complex_rows& samples,
                                               const complex_rows& start,
                                               const std::vector<double>& steps,
                                               objective kind = objective::J21,
                                               double alpha = 1);

} // namespace gr::bca
