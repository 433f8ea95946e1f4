// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/newton.h"

#include <vector>

namespace gr::bca::dca {

struct separation {
    //! As many as the data has rows, linearly independent, the most convincing source first.
    std::vector<component> components;
    bool searched = true; //!< false: the warm start still held, and was only brought up to date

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
 * \param warm_start up to one row a source, in the same whitened coordinates and of any length
 */
separation separate(const Eigen::MatrixXd& whitened,
                    const contrast_function& contrast,
                    const Eigen::MatrixXd& warm_start = {});

} // namespace gr::bca::dca
