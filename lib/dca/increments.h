// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/quality.h"

#include <vector>

namespace gr::bca::dca {

struct jumping_source {
    Eigen::VectorXd direction; //!< a unit vector in the space of the samples
    output_quality quality;    //!< of its increments
};

/*!
 * \brief The sources that are smooth but for occasional jumps, as pictures are.
 *
 * Their increments from sample to sample are mixed by the same matrix, and are heavy-tailed and
 * nearly independent even where the sources themselves are neither.
 *
 * \param whitened as for separate(), in the order of time
 * \param warm_start if not empty, only the neighbourhood of these rows is searched
 */
std::vector<jumping_source> find_jumping_sources(const Eigen::MatrixXd& whitened,
                                                 const Eigen::MatrixXd& warm_start);

} // namespace gr::bca::dca
