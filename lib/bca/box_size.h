// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/settings.h>

#include <Eigen/Core>

namespace gr::bca {

/*!
 * The term that the objective subtracts for a box with these ranges: the sum of log r_m for J1,
 * otherwise p log of a norm of r. Its subgradient, the paper's c_m (eqs. 31-33), goes to `weights`.
 */
double log_box_size(objective kind,
                    const Eigen::Ref<const Eigen::ArrayXd>& ranges,
                    Eigen::Ref<Eigen::ArrayXd> weights);

} // namespace gr::bca
