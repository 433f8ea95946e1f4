// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/contrast.h"

namespace gr::bca::dca {

//! The paper's own estimators, pair by pair in quadratic time: the reference for contrast_value().
double exact_contrast_value(const contrast_function& contrast, const Eigen::VectorXd& output);

} // namespace gr::bca::dca
