// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/newton.h"

#include <vector>

namespace gr::bca::dca {

struct separation {
    //! As many as the data has rows, linearly independent, the most convincing source first.
    std::vector<component> components;

    //! The separating matrix: one component's direction a row.
    Eigen::MatrixXd rows() const;
};

/*!
 * \brief Dependent component analysis of one block (Caiafa's Algorithm 1 for any number of
 * sources).
 *
 * Collects maxima and minima of the contrast over the whole unit sphere, and keeps those that look
 * most like sources: far from Gaussian and true to the linear conditional expectation law. Where
 * too few stand out from noise, the rest are orthogonal to them and of kind extremum::NONE.
 * Sources that prove uncorrelated end up to a few standard errors from their extrema; see
 * pool_errors().
 *
 * Deterministic. On any input, work is linear in the samples, with at most ten searches
 * a source and forty more.
 *
 * \param whitened sources by samples, not empty: finite, centred, and of unit covariance
 */
separation separate(const Eigen::MatrixXd& whitened, const contrast_function& contrast);

/*!
 * \brief Follows each row to the extremum beside it, with one search a row.
 *
 * Rows with no extremum nearby are replaced as in separate(). An even mixture of like sources is an
 * extremum too, and only separate() finds its way out of one.
 *
 * \param rows up to one a source, in the same whitened coordinates and of any length
 */
separation update(const Eigen::MatrixXd& whitened,
                  const contrast_function& contrast,
                  const Eigen::MatrixXd& rows);

} // namespace gr::bca::dca
