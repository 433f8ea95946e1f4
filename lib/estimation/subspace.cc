// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/subspace.h"

#include "estimation/work.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Far more than the rounding of the samples leaves in an empty direction, if the sums are precise.
constexpr double rounding = 1e-11;

//! The ratio of the edges of the Marchenko-Pastur law, each widened by its own scatter.
double white_spread(int dimensions, double samples)
{
    constexpr double widest = 0.8; // beyond it the lower edge is too near zero to use
    const double edge = std::min((std::sqrt(dimensions) + 0.5) / std::sqrt(samples), widest);
    return std::pow((1 + edge) / (1 - edge), 2);
}

} // namespace

matrix subspace::whitener(int count) const
{
    return levels.head(count).array().rsqrt().matrix().asDiagonal() * rows.topRows(count);
}

subspace split_subspace(const matrix& covariance, double samples, double tolerance)
{
    count_work(1000 + covariance.size() * (150 + 4 * covariance.rows()));
    const auto [ascending, axes] = decompose(covariance);
    const Eigen::VectorXd floors = rounding * (axes.cwiseAbs2() * covariance.diagonal().real());
    const Index all = ascending.size();
    Index live = 0;
    while (live < all && ascending(all - 1 - live) >
                             floors(all - 1 - live) + 1e-13 * std::abs(ascending(all - 1))) {
        ++live;
    }
    subspace result{ ascending.tail(live).reverse(), axes.bottomRows(live).colwise().reverse() };
    while (result.rank + 1 < live &&
           result.levels(result.rank) > result.levels(live - 1) * tolerance *
                                            white_spread(result.size() - result.rank, samples)) {
        ++result.rank;
    }
    return result;
}

} // namespace gr::bca
