// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca {

//! The phase of binary FSK or GMSK, of any index and pulse, that comes nearest to a measured one:
//! its bits are decided and keyed again. It is empty if the phase shows no clock.
//! Clock and bits come from the `smoothed` one.
Eigen::ArrayXd keyed_phase(const Eigen::ArrayXd& measured, const Eigen::ArrayXd& smoothed);

} // namespace gr::bca
