// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/histogram.h"

#include "dca/gaussian.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca::dca {
namespace {

constexpr int support = 4;
//! Standard deviations beyond which a Gaussian is under 2e-8 of its peak.
constexpr double kernel_reach = 6;

//! A sample's weights in its four bins, or their derivative of the given order by its position.
struct footprint {
    Eigen::Index first;
    std::array<double, support> weights;
};

template <int Order>
footprint footprint_at(double position)
{
    const auto first = static_cast<Eigen::Index>(position);
    const double u = position - static_cast<double>(first);
    const double v = 1 - u;
    if constexpr (Order == 0) {
        const auto outer = [](double x) { return x * x * x * (1.0 / 6); };
        const auto inner = [](double x) { return 2.0 / 3 + x * x * (x / 2 - 1); };
        return { first, { outer(v), inner(u), inner(v), outer(u) } };
    } else if constexpr (Order == 1) {
        const auto inner = [](double x) { return x * (3 * x / 2 - 2); };
        return { first, { -v * v / 2, inner(u), -inner(v), u * u / 2 } };
    } else {
        return { first, { v, 3 * u - 2, 3 * v - 2, u } };
    }
}

} // namespace

histogram::histogram(const Eigen::VectorXd& samples, double spacing) : d_spacing(spacing)
{
    // Unit variance keeps every sample within this limit, which bounds the number of bins.
    const auto count = static_cast<double>(samples.size());
    const double limit = std::sqrt(count);
    d_positions = (samples.array().abs() <= limit).select(samples.array() / spacing, 0.0);

    const double lowest = std::floor(d_positions.minCoeff());
    d_first = lowest - 1;
    d_positions -= lowest;
    d_masses.setZero(static_cast<Eigen::Index>(d_positions.maxCoeff()) + support);
    for (const double position : d_positions) {
        const auto [first, weights] = footprint_at<0>(position);
        for (int k = 0; k < support; ++k)
            d_masses[first + k] += weights[k];
    }
    d_masses /= count;
}

Eigen::MatrixXd histogram::jacobian(const Eigen::MatrixXd& data) const
{
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(data.rows(), d_masses.size());
    for (Eigen::Index t = 0; t < num_samples(); ++t) {
        const auto [first, weights] = footprint_at<1>(d_positions[t]);
        for (int k = 0; k < support; ++k)
            sums.col(first + k) += weights[k] * data.col(t);
    }
    return sums / (d_spacing * static_cast<double>(num_samples()));
}

template <int Order>
Eigen::VectorXd histogram::spline(const Eigen::RowVectorXd& coefficients) const
{
    const double scale = std::pow(d_spacing, -Order);
    return d_positions.unaryExpr([&](double position) {
        const auto [first, weights] = footprint_at<Order>(position);
        double sum = 0;
        for (int k = 0; k < support; ++k)
            sum += weights[k] * coefficients[first + k];
        return scale * sum;
    });
}

template Eigen::VectorXd histogram::spline<0>(const Eigen::RowVectorXd&) const;
template Eigen::VectorXd histogram::spline<1>(const Eigen::RowVectorXd&) const;
template Eigen::VectorXd histogram::spline<2>(const Eigen::RowVectorXd&) const;

Eigen::MatrixXd histogram::smooth(const Eigen::MatrixXd& rows, double variance) const
{
    const auto reach = static_cast<Eigen::Index>(kernel_reach * std::sqrt(variance) / d_spacing);
    Eigen::MatrixXd smoothed = gaussian(0, variance) * rows;
    for (Eigen::Index shift = 1; shift <= std::min(reach, rows.cols() - 1); ++shift) {
        const double weight = gaussian(static_cast<double>(shift) * d_spacing, variance);
        const Eigen::Index overlap = rows.cols() - shift;
        smoothed.leftCols(overlap) += weight * rows.rightCols(overlap);
        smoothed.rightCols(overlap) += weight * rows.leftCols(overlap);
    }
    return smoothed;
}

} // namespace gr::bca::dca
