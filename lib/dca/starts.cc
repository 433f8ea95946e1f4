// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/starts.h"

#include "dca/gaussian.h"
#include "dca/geometry.h"

#include <cmath>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;

//! Independent sources settle in a few dozen iterations even when there are 64 of them.
constexpr int max_iterations = 60;
//! One less the cosine of the largest turn in an iteration, here a quarter of a degree.
constexpr double settled = 1e-5;
//! The ratio of eigenvalues below which a matrix has lost a dimension to rounding.
constexpr double singular = 1e-12;

//! The nearest orthogonal matrix, or `otherwise` where there is no single one.
MatrixXd orthogonalise(const MatrixXd& columns, const MatrixXd& otherwise)
{
    const auto [values, vectors] = decompose(columns.transpose() * columns);
    if (!(values.minCoeff() > singular * values.maxCoeff()))
        return otherwise;
    const MatrixXd scaled = vectors * values.cwiseSqrt().cwiseInverse().asDiagonal();
    const MatrixXd inverse_root = scaled * vectors.transpose();
    return columns * inverse_root;
}

} // namespace

Eigen::VectorXd random_direction(Eigen::Index size, std::mt19937& engine)
{
    // Box-Muller by hand, since std::normal_distribution differs between standard libraries.
    const auto uniform = [&] {
        return (static_cast<double>(engine()) + 1) / (std::mt19937::max() + 2.0);
    };
    Eigen::VectorXd direction(size);
    for (double& entry : direction) {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        entry = radius * std::cos(2 * pi * uniform());
    }
    return direction.normalized();
}

MatrixXd orthogonal_starts(const MatrixXd& whitened, std::mt19937& engine)
{
    const Eigen::Index size = whitened.rows();
    MatrixXd frame(size, size);
    for (auto column : frame.colwise())
        column = random_direction(size, engine);
    frame = orthogonalise(frame, MatrixXd::Identity(size, size));

    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        // The moment is the mean of sqrt(1 + y^2): bounded slope, and no transcendental to compute.
        const MatrixXd outputs = whitened.transpose() * frame;
        const Eigen::ArrayXXd damping = (1 + outputs.array().square()).rsqrt();
        const MatrixXd slopes = outputs.array() * damping;
        const Eigen::VectorXd bends = damping.cube().colwise().sum();
        const MatrixXd next = orthogonalise(whitened * slopes - frame * bends.asDiagonal(), frame);
        const double agreement = next.cwiseProduct(frame).colwise().sum().cwiseAbs().minCoeff();
        frame = next;
        if (1 - agreement < settled)
            break;
    }
    return frame;
}

} // namespace gr::bca::dca
