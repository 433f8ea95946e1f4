// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/settings.h>

#include <Eigen/Core>

namespace gr::bca::dca {

struct contrast_function {
    bca::contrast kind = bca::contrast::NON_GAUSSIANITY;
    double beta = default_beta; //!< the order of contrast::MOMENT
};

//! A contrast of the output w' * data to second order in w, with no constraint on w.
struct expansion {
    double value = 0;
    Eigen::VectorXd gradient;
    Eigen::MatrixXd hessian;
    Eigen::VectorXd scores; //!< one a sample: the gradient is the mean of score * sample
};

//! The contrast of a centred output of unit variance (Caiafa, eqs. 36, 37, 39), in linear time.
double contrast_value(const contrast_function& contrast, const Eigen::VectorXd& output);

//! What the contrast tends to for a Gaussian output.
double gaussian_value(const contrast_function& contrast);

//! How much each sample adds to the contrast, up to a constant.
Eigen::VectorXd influence(const contrast_function& contrast, const Eigen::VectorXd& output);

//! contrast_value() of direction' * data, with its exact derivatives. Data: sources by samples.
expansion expand(const contrast_function& contrast,
                 const Eigen::MatrixXd& data,
                 const Eigen::VectorXd& direction);

} // namespace gr::bca::dca
