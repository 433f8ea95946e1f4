// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca {

struct face_reading {
    //! The share of the output's power that may be noise and other sources, from 0 to 1.
    double unwanted = 1;
    //! The part of that by which its levels differ from those of any one source.
    double hidden = 0;
    bool discrete = false; //!< its samples gather at levels
    double centre = 0;     //!< halfway between the faces
};

/*!
 * \brief What the faces of its box prove about the real output direction' * whitened.
 *
 * One bounded source ends in a sharp edge, and the samples at that edge spread over all the other
 * dimensions. Noise blurs the edge, and a leak tilts the face into a corner. The sharper of the two
 * faces counts. Nothing tells a source with soft edges from a sharp one in noise, so it reads low.
 *
 * \param independent_share how many independent samples each one is worth, at most 1
 */
face_reading read_faces(const Eigen::MatrixXd& whitened,
                        const Eigen::VectorXd& direction,
                        double independent_share);

} // namespace gr::bca
