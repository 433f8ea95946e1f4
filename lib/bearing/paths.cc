// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearing/paths.h"

namespace gr::bca::bearing {
namespace {

//! A dimension 25 dB below the strongest moves a bearing by about a degree at most.
constexpr double weakest_path = 3e-3;

} // namespace

paths paths::of(const std::vector<sample>& response, const column_vector& gains)
{
    const Index antennas = gains.size();
    const Index lags = static_cast<Index>(response.size()) / antennas;
    const matrix columns = gains.cwiseInverse().asDiagonal() *
                           Eigen::MatrixXcf::Map(response.data(), antennas, lags).cast<complex>();
    const double total = std::max(columns.squaredNorm(), std::numeric_limits<double>::min());
    Eigen::VectorXd delays = Eigen::VectorXd::LinSpaced(lags, 0, static_cast<double>(lags - 1));
    delays.array() -= columns.colwise().squaredNorm().dot(delays) / total;
    return { times_adjoint(columns, columns) / total,
             times_adjoint(columns * delays.asDiagonal(), columns) / total };
}

void paths::add(const paths& other, double weight)
{
    if (power.size() == 0) {
        power = moment = matrix::Zero(other.power.rows(), other.power.cols());
    }
    power += weight * other.power;
    moment += weight * other.moment;
}

double paths::likeness(const paths& other) const
{
    return std::abs(power.reshaped().dot(other.power.reshaped())) /
           (power.norm() * other.power.norm());
}

matrix paths::subspace() const
{
    const auto [values, rows] = decompose(power);
    const Index count = (values.array() >= weakest_path * values.maxCoeff()).count();
    // All dimensions together would explain anything.
    const Index most = std::max<Index>(values.size() - 1, 1);
    return rows.bottomRows(std::clamp<Index>(count, 1, most)).colwise().reverse();
}

double mismatch(const matrix& a, const matrix& b)
{
    return 1 - times_adjoint(a, b.topRows(1)).squaredNorm();
}

} // namespace gr::bca::bearing
