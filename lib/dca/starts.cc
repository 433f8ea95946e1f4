// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/starts.h"

#include "dca/contrast.h"
#include "dca/gaussian.h"
#include "dca/geometry.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;

//! Independent sources settle in a few dozen iterations even when there are 64 of them.
constexpr int max_iterations = 60;
//! One less the cosine of the largest turn in an iteration, here a quarter of a degree.
constexpr double settled = 1e-5;
//! The ratio of eigenvalues below which a matrix has lost a dimension to rounding.
constexpr double singular = 1e-12;
//! Steps in half a turn: 6 degrees each, which no source's peak is narrower than.
constexpr int scan_steps = 30;
//! How much of the doubtful direction's height a peak must reach on so coarse a scan.
constexpr double rival_height = 0.8;
//! Keeps the searches linear in the number of sources.
constexpr std::size_t most_rivals = 3;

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

std::vector<Eigen::VectorXd>
rival_starts(const MatrixXd& whitened, const MatrixXd& trusted, const Eigen::VectorXd& doubtful)
{
    const contrast_function height{ contrast::NON_GAUSSIANITY };
    const Eigen::VectorXd output = whitened.transpose() * doubtful;
    const double own_height = contrast_value(height, output);
    std::multimap<double, Eigen::VectorXd, std::greater<>> peaks;
    for (const auto& other : trusted.colwise()) {
        const Eigen::VectorXd across = (other - other.dot(doubtful) * doubtful).normalized();
        const Eigen::VectorXd across_output = whitened.transpose() * across;
        const auto turned = [](int step, const Eigen::VectorXd& from,
                               const Eigen::VectorXd& to) -> Eigen::VectorXd {
            return std::cos(pi * step / scan_steps) * from + std::sin(pi * step / scan_steps) * to;
        };
        std::vector<double> heights(scan_steps + 1, own_height);
        for (int step = 1; step < scan_steps; ++step)
            heights[step] = contrast_value(height, turned(step, output, across_output));
        for (int step = 1; step < scan_steps; ++step) {
            const Eigen::VectorXd direction = turned(step, doubtful, across);
            const bool is_trusted = std::abs(direction.dot(other)) > std::cos(pi / scan_steps);
            if (!is_trusted && heights[step] > std::max({ heights[step - 1], heights[step + 1],
                                                          rival_height * own_height }))
                peaks.emplace(heights[step], direction);
        }
    }
    std::vector<Eigen::VectorXd> starts;
    for (auto peak = peaks.begin(); peak != peaks.end() && starts.size() < most_rivals; ++peak)
        starts.push_back(peak->second);
    return starts;
}

} // namespace gr::bca::dca
