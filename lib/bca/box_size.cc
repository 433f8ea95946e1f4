// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/box_size.h"

#include <cmath>

namespace gr::bca {

double log_box_size(objective kind,
                    const Eigen::Ref<const Eigen::ArrayXd>& ranges,
                    Eigen::Ref<Eigen::ArrayXd> weights)
{
    // Ranges come from floats: this close to the largest they are tied, and below it they are nil.
    constexpr double resolution = 1e-6;
    const auto count = static_cast<double>(ranges.size());
    const double largest = ranges.maxCoeff();
    if (!(largest > 0)) {
        weights.setZero();
        return 0;
    }
    switch (kind) {
    case objective::J1:
        weights = ranges.max(resolution * largest).inverse();
        return -weights.log().sum();
    case objective::J21:
        weights.setConstant(count / ranges.sum());
        return count * std::log(ranges.sum());
    case objective::J22:
        weights = ranges * (count / ranges.square().sum());
        return count * std::log(ranges.square().sum()) / 2;
    case objective::J2INF:
        break;
    }
    weights = (ranges >= (1 - resolution) * largest).cast<double>();
    weights *= count / (largest * weights.sum());
    return count * std::log(largest);
}

} // namespace gr::bca
