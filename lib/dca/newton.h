// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/contrast.h"

namespace gr::bca::dca {

enum class extremum { MINIMUM = -1, NONE = 0, MAXIMUM = 1 };

//! One output: a unit vector in the whitened space, and the contrast there.
struct component {
    Eigen::VectorXd direction;
    double value = 0;
    extremum kind = extremum::NONE;
};

//! A contrast around one direction of the unit sphere, along its principal axes of curvature.
struct landscape {
    double value = 0;
    Eigen::MatrixXd axes;       //!< orthonormal columns, tangent to the sphere
    Eigen::VectorXd slopes;     //!< g' along each axis, per radian
    Eigen::VectorXd curvatures; //!< g'' along each axis
    Eigen::VectorXd scores;     //!< as in expansion
};

landscape survey(const contrast_function& contrast,
                 const Eigen::MatrixXd& whitened,
                 const Eigen::VectorXd& direction);

/*!
 * \brief The Newton-Raphson search of Caiafa's Algorithm 1, on a sphere of any dimension.
 *
 * Takes the step of eq. 40 along every principal axis, shortened until the contrast improves.
 * The result's kind is NONE unless the search converged on an extremum of the kind wanted.
 */
component find_extremum(const contrast_function& contrast,
                        const Eigen::MatrixXd& whitened,
                        const Eigen::VectorXd& start,
                        extremum wanted);

} // namespace gr::bca::dca
