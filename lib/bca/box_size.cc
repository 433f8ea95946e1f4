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

double log_soft_box_size(objective kind,
                         double order,
                         const Eigen::Ref<const Eigen::ArrayXd>& ranges,
                         Eigen::Ref<Eigen::ArrayXd> weights)
{
    // An empty rail counts as a quarter of the other. That still gives BPSK under half the area of
    // two in quadrature, and bends no more sharply with its phase than a soft range does with a
    // leak.
    constexpr double crosstalk = 1.0 / 16;
    const double largest = ranges.maxCoeff();
    if (ranges.size() == 1 || !(largest > 0) || kind == objective::J21 || kind == objective::J22) {
        return log_box_size(kind, ranges, weights);
    }
    const Eigen::Array2d rails = ranges;
    if (kind == objective::J1) {
        const Eigen::Array2d squares = rails.square() + crosstalk * rails.reverse().square();
        weights = rails * (squares.inverse() + crosstalk * squares.reverse().inverse());
        return squares.log().sum() / 2;
    }
    const Eigen::Array2d slopes = (rails / largest).pow(order - 1);
    const double sum = (slopes * rails / largest).sum();
    weights = 2 * slopes / (largest * sum);
    return 2 * (std::log(largest) + std::log(sum) / order);
}

} // namespace gr::bca
