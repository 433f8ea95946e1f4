// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

#include <Eigen/Core>

namespace gr::bca::frontend {

//! Of the samples that all antennas have, at lag 0. Bad samples leave values that are not finite.
Eigen::MatrixXcd covariance_of(const stretch& antennas);

//! The power at each antenna that the same instant at the others does not predict.
Eigen::ArrayXd unshared_power(const stretch& antennas);

} // namespace gr::bca::frontend
