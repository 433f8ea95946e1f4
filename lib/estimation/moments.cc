// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/moments.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gr::bca {

void centre(const matrix& moments, matrix& covariance)
{
    const Eigen::Index antennas = moments.rows() - 1;
    const auto mean = moments.col(0).tail(antennas);
    multiply_adjoint(mean, mean, covariance);
    covariance = moments.bottomRightCorner(antennas, antennas) - covariance;
}

double rounding_floor(double variance, complex mean)
{
    // A few units in the last place of the float sums, and of the double that holds DC's square.
    constexpr double float_rounding = 3e-7;
    constexpr double double_rounding = 1e-13;
    // Far below the power of any float signal that can be squared.
    constexpr double silence = 1e-50;
    return float_rounding * variance + double_rounding * std::norm(mean) + silence;
}

matrix centred_rows(const matrix_view& weights, const matrix& moments)
{
    matrix rows(weights.rows(), moments.rows());
    rows << -times(weights, moments.col(0).tail(weights.cols())), weights;
    return rows;
}

void whitener::set(const matrix& moments)
{
    d_factor = moments;
    d_log_determinant = factorise(d_factor);
    invert_lower(d_factor, d_transform);
}

double whitener::divergence(const matrix& others)
{
    d_factor = others;
    const double log_determinant = factorise(d_factor);
    multiply(d_transform, d_factor, d_product);
    return d_product.squaredNorm() - static_cast<double>(others.rows()) -
           (log_determinant - d_log_determinant);
}

double whitener::whitened_power(const matrix& others) const
{
    return times_adjoint(times(d_transform, others), d_transform).diagonal().real().mean();
}

double log_determinant_bias(int dimensions, double count)
{
    // Pivot k is a gamma variate of count - k terms, and digamma(x) is close to log(x - 1/2).
    double product = 1;
    for (int k = 0; k < dimensions; ++k) {
        product *= (std::max(count - k, 1.0) - 0.5) / count;
    }
    return -std::log(std::max(product, std::numeric_limits<double>::min()));
}

matrix channel_rows(const matrix& rows, const matrix& moments)
{
    // Keeps the inverse finite should two outputs carry the same signal.
    constexpr double ridge = 1e-6;
    matrix covariance;
    centre(moments, covariance);
    const auto weights = rows.rightCols(covariance.rows());
    const matrix heard = times(weights, covariance);
    matrix output_covariance = times_adjoint(heard, weights);
    output_covariance.diagonal().array() += ridge;
    return times(inverse(output_covariance), heard);
}

} // namespace gr::bca
