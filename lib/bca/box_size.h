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

/*!
 * The same for the rails of one output, made smooth and bounded for a second-order ascent.
 *
 * J2INF takes the norm of this order for the largest range. Under J1 each range takes in a little
 * of the other, or a signal on one rail, such as BPSK, would have a box of no area.
 */
double log_soft_box_size(objective kind,
                         double order,
                         const Eigen::Ref<const Eigen::ArrayXd>& ranges,
                         Eigen::Ref<Eigen::ArrayXd> weights);

} // namespace gr::bca
