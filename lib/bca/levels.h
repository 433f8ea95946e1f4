// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A sum of discrete sources has edges as sharp as those of one. Only its levels give it away.

#include <Eigen/Core>

namespace gr::bca {

//! Whether an output of unit power gathers at levels. `sorted` holds its samples, ascending, and
//! `others` the other whitened dimensions in the same order.
bool is_discrete(const Eigen::VectorXd& output,
                 const Eigen::VectorXd& sorted,
                 double independent_share,
                 const Eigen::MatrixXd& others = {});

/*!
 * \brief The share of a discrete output's power that no single source accounts for.
 *
 * One source has two levels, or rests at one most of the time, or is a tone, or has levels that are
 * equally spaced, equally used and not tied to the other dimensions. The nearest of these counts.
 *
 * \param samples whitened and in order of time; the output is their first row
 * \param sorted that row, ascending
 * \param independent_share how many independent samples each one is worth, at most 1
 * \param edge_blur the most noise that the output's edges leave room for
 * \param edge_ramp the variance of whatever does blur the sharper of them
 */
double distance_from_one_source(const Eigen::MatrixXd& samples,
                                const Eigen::VectorXd& sorted,
                                double independent_share,
                                double edge_blur,
                                double edge_ramp = 0);

} // namespace gr::bca
