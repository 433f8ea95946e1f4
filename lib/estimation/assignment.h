// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

#include <vector>

namespace gr::bca {

//! For a square table of scores, the column for each row that gives the highest total.
std::vector<int> best_assignment(const Eigen::MatrixXd& scores);

} // namespace gr::bca
