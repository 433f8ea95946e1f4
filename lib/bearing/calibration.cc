// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/calibration.h"

#include "estimation/significance.h"

namespace gr::bca::bearing {

std::optional<column_vector> common_signal_gains(const signal_set& receivers)
{
    const matrix sums = gram(receivers);
    const Eigen::VectorXd levels = sums.diagonal().real().cwiseSqrt();
    const auto count = static_cast<double>(levels.size());
    // Fewer samples could share half of their power by chance.
    const bool enough =
        static_cast<double>(receivers.length) > 2 * chance_gain(count, harmful_alarm);
    if (!enough || !sums.allFinite() || levels.minCoeff() <= 0) {
        return std::nullopt;
    }
    const Eigen::VectorXd scales = levels.cwiseInverse();
    const auto [values, rows] = decompose(scales.asDiagonal() * sums * scales.asDiagonal());
    const column_vector common = rows.bottomRows(1).adjoint();
    const double own_noise = values.head(values.size() - 1).mean();
    if ((values.maxCoeff() - own_noise) * common.cwiseAbs2().minCoeff() < 0.5) {
        return std::nullopt;
    }
    return (levels.asDiagonal() * common).normalized() * std::sqrt(count);
}

} // namespace gr::bca::bearing
