// SPDX-License-Identifier: GPL-3.0-or-later
#include "bca/soft_ascent.h"
#include "boxes.h"

#include <Eigen/LU>
#include <gtest/gtest.h>

namespace gr::bca::test {
namespace {

using Eigen::MatrixXd;

double inner(const matrix& a, const matrix& b) { return a.reshaped().dot(b.reshaped()).real(); }

struct difference {
    double slope;
    double doubt; //!< how far the slope on either side is from that, as where an extreme changes
};

//! Central differences, with a step large enough for samples in single precision.
template <typename Function>
difference differentiate(Function value, const matrix& at, const matrix& along)
{
    constexpr double step = 1e-3;
    const double ahead = value(at + step * along) - value(at);
    const double behind = value(at) - value(at - step * along);
    return { (ahead + behind) / (2 * step), std::abs(ahead - behind) / (2 * step) };
}

matrix near_identity(int rows, int columns, int rails, unsigned stream)
{
    return matrix::Identity(rows, columns) + 0.3 * gaussian(rows, columns, rails, stream);
}

//! Eqs. 31-33 as the paper writes them, for white real samples.
MatrixXd papers_subgradient(objective kind, const MatrixXd& weights, const MatrixXd& samples)
{
    const MatrixXd outputs = weights * samples;
    MatrixXd spans(weights.rows(), weights.cols());
    for (Eigen::Index m = 0; m < weights.rows(); ++m) {
        Eigen::Index highest = 0;
        Eigen::Index lowest = 0;
        outputs.row(m).maxCoeff(&highest);
        outputs.row(m).minCoeff(&lowest);
        spans.row(m) = samples.col(highest) - samples.col(lowest);
    }
    const Eigen::ArrayXd r = spans.cwiseProduct(weights).rowwise().sum();
    const auto p = static_cast<double>(r.size());
    const std::array<Eigen::ArrayXd, 4> c{ r.inverse(),
                                           Eigen::ArrayXd::Ones(r.size()) * p / r.sum(),
                                           p * r / r.square().sum(),
                                           (r == r.maxCoeff()).cast<double>() * p / r.maxCoeff() };
    return (weights * weights.transpose()).inverse() * weights -
           c[static_cast<std::size_t>(kind)].matrix().asDiagonal() * spans;
}

TEST(subgradient, is_the_slope_of_each_objective)
{
    for (const int rails : { 1, 2 }) {
        // So few samples that an extreme seldom changes hands within a step.
        const whitened_sources data(uniform_sources(4, 12, rails, 1), rails);
        for (const objective kind : all_objectives) {
            for (unsigned stream = 0; stream < 4; ++stream) {
                bca_objective box(data.block, kind, 1);
                const matrix weights = near_identity(3, 4, rails, stream);
                const matrix along = gaussian(3, 4, rails, 100 + stream).normalized();
                const difference measured = differentiate(
                    [&](const matrix& at) { return box.evaluate(at); }, weights, along);
                box.evaluate(weights);
                // Each entry of a complex W stands twice in psi(W).
                EXPECT_NEAR(rails * inner(box.subgradient(), along), measured.slope,
                            5e-3 + measured.doubt)
                    << rails << " rails, objective " << static_cast<int>(kind) << ", " << stream;
            }
        }
    }
}

TEST(subgradient, is_the_papers_real_one_projected_onto_psi)
{
    const whitened_sources data(uniform_sources(3, 200, 2, 2), 2);
    const matrix samples = data.block.to_matrix();
    MatrixXd stacked(6, samples.cols());
    stacked << samples.real(), samples.imag();
    const matrix weights = near_identity(2, 3, 2, 3);
    for (const objective kind : all_objectives) {
        const MatrixXd real = papers_subgradient(kind, psi(weights), stacked);
        matrix projected(2, 3);
        projected.real() = (real.topLeftCorner(2, 3) + real.bottomRightCorner(2, 3)) / 2;
        projected.imag() = (real.bottomLeftCorner(2, 3) - real.topRightCorner(2, 3)) / 2;
        ASSERT_GT((psi(projected) - real).norm(), 0.01) << "nothing to project";

        bca_objective box(data.block, kind, 1);
        box.evaluate(weights);
        EXPECT_LT((box.subgradient() - projected).norm(), 1e-5) << static_cast<int>(kind);
    }
}

TEST(subgradient, of_real_samples_is_real)
{
    const whitened_sources data(uniform_sources(3, 500, 1, 4), 1);
    bca_objective box(data.block, objective::J21, 0);
    const matrix weights = ascend(box, near_identity(3, 3, 1, 5), geometric_steps(0.1, 0.01, 20));
    EXPECT_TRUE(weights.imag().isZero(0));
}

TEST(soft_ascent, gradient_is_the_slope_of_its_objective)
{
    for (const int rails : { 1, 2 }) {
        const whitened_sources data(uniform_sources(3, 500, rails, 6), rails);
        for (const objective kind : all_objectives) {
            for (int octaves = 2; octaves <= 6; ++octaves) {
                soft_ascent soft(kind);
                const int outputs = 2 + octaves % 2; // wide and square in turn
                const matrix weights = near_identity(outputs, 3, rails, octaves);
                const matrix along = gaussian(outputs, 3, rails, 50 + octaves).normalized();
                const difference measured = differentiate(
                    [&](const matrix& at) { return soft.evaluate(data.block, at, octaves); },
                    weights, along);
                soft.evaluate(data.block, weights, octaves);
                EXPECT_NEAR(inner(soft.gradient(), along), measured.slope, 2e-3 + measured.doubt)
                    << rails << " " << octaves << " " << static_cast<int>(kind);
            }
        }
    }
}

} // namespace
} // namespace gr::bca::test
