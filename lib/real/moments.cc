// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/moments.h"

#include "dca/geometry.h"

#include <boost/math/distributions/chi_squared.hpp>

#include <algorithm>
#include <limits>
#include <vector>

namespace gr::bca::real {
namespace {

//! The power that rounding alone may put along each of a covariance's eigenvectors.
vector rounding_floors(const moments& block, const dca::eigensystem& system)
{
    // The inputs are floats, and have been through a few operations.
    constexpr double input_error = 2.0 * std::numeric_limits<float>::epsilon();
    // The eigensolver resolves no power further below the largest.
    constexpr double resolution = 1e-14;
    // Weights for a weaker signal would come near the largest float.
    constexpr double silence = 1e-50;
    const vector mean_squares = block.covariance.diagonal() + block.mean.cwiseAbs2();
    return input_error * input_error *
               (system.vectors.cwiseAbs2().transpose() * mean_squares).array() +
           (resolution * system.values.maxCoeff() + silence);
}

} // namespace

moments measure(const matrix& samples)
{
    const auto count = static_cast<double>(samples.cols());
    const vector mean = samples.rowwise().mean();
    const matrix centred = samples.colwise() - mean;
    return { count, mean, centred * centred.transpose() / count };
}

matrix principal_components::whitening(Eigen::Index count) const
{
    return powers.head(count).cwiseSqrt().cwiseInverse().asDiagonal() * axes.topRows(count);
}

principal_components find_components(const moments& block)
{
    const dca::eigensystem system = dca::decompose(block.covariance);
    const vector floors = rounding_floors(block, system);
    std::vector<Eigen::Index> live;
    for (Eigen::Index k = floors.size() - 1; k >= 0; --k) {
        if (system.values(k) > floors(k)) {
            live.push_back(k);
        }
    }
    return { system.values(live), system.vectors(Eigen::seqN(0, floors.size()), live).transpose() };
}

bool differ(const moments& block, const moments& few, double independent_share)
{
    constexpr double false_alarm = 1e-6;
    const dca::eigensystem system = dca::decompose(block.covariance);
    const vector powers = system.values.cwiseMax(rounding_floors(block, system));
    const matrix whitening =
        powers.cwiseSqrt().cwiseInverse().asDiagonal() * system.vectors.transpose();
    const vector shift = few.mean - block.mean;
    const matrix change = few.covariance + shift * shift.transpose() - block.covariance;
    const double independent = std::max(independent_share / (1 / few.count + 1 / block.count), 1.0);
    const auto size = static_cast<double>(powers.size());
    return independent / 2 * (whitening * change * whitening.transpose()).squaredNorm() >
           chi_square_limit(size * (size + 1) / 2, false_alarm);
}

double chi_square_limit(double freedom, double probability)
{
    return quantile(complement(boost::math::chi_squared(freedom), probability));
}

} // namespace gr::bca::real
