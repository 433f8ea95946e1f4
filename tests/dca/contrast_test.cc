// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/newton.h"
#include "dca/reference.h"
#include "scenes.h"

#include <gtest/gtest.h>

namespace gr::bca::dca::testing {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

class every_contrast : public ::testing::TestWithParam<contrast_function>
{
};

INSTANTIATE_TEST_SUITE_P(
    contrasts,
    every_contrast,
    ::testing::Values(non_gaussianity, entropy, moment(0.5), moment(1), moment(3), moment(7)));

TEST_P(every_contrast, binned_value_matches_the_papers_formula)
{
    for (const Eigen::Index samples : { 16, 200, 1500 }) {
        generator random(1, samples);
        const scene mixed = random.mix(stack(random.assorted(4), random.gaussian(1)));
        const MatrixXd outputs = stack(mixed.truth * mixed.whitened, mixed.whitened);
        for (const auto& output : outputs.rowwise()) {
            const double exact = exact_contrast_value(GetParam(), output);
            const bool has_cusp = GetParam().kind == contrast::MOMENT && GetParam().beta <= 1;
            const double tolerance = has_cusp                               ? 0.02
                                     : GetParam().kind == contrast::ENTROPY ? 0.01
                                                                            : 0.001;
            EXPECT_NEAR(contrast_value(GetParam(), output), exact, tolerance * std::abs(exact))
                << samples;
        }
    }
}

TEST_P(every_contrast, gaussian_samples_approach_the_gaussian_value)
{
    generator random(2, 200000);
    const VectorXd output = random.mix(random.gaussian(1)).whitened.transpose();
    const double limit = gaussian_value(GetParam());
    const double share = GetParam().beta > 4 ? 0.1 : 0.005;
    EXPECT_NEAR(contrast_value(GetParam(), output), limit, 1e-4 + share * limit);
}

TEST_P(every_contrast, derivatives_match_finite_differences)
{
    constexpr double step = 1e-6;
    generator random(3, 500);
    const MatrixXd data = random.mix(random.assorted(3)).whitened;
    const VectorXd direction = Eigen::Vector3d(2, -1, 2) / 3;
    const expansion here = expand(GetParam(), data, direction);
    EXPECT_DOUBLE_EQ(here.value, contrast_value(GetParam(), data.transpose() * direction));
    EXPECT_TRUE(here.gradient.isApprox(data * here.scores / 500));
    for (int k = 0; k < 3; ++k) {
        const expansion ahead = expand(GetParam(), data, direction + step * VectorXd::Unit(3, k));
        const expansion behind = expand(GetParam(), data, direction - step * VectorXd::Unit(3, k));
        EXPECT_NEAR((ahead.value - behind.value) / (2 * step), here.gradient[k],
                    1e-6 * here.gradient.norm());
        EXPECT_TRUE(
            here.hessian.col(k).isApprox((ahead.gradient - behind.gradient) / (2 * step), 1e-4));
    }
}

TEST_P(every_contrast, survey_matches_differences_along_great_circles)
{
    constexpr double angle = 1e-4;
    generator random(4, 500);
    const MatrixXd data = random.mix(random.assorted(3)).whitened;
    const VectorXd direction = Eigen::Vector3d(1, 2, 2) / 3;
    const landscape here = survey(GetParam(), data, direction);
    for (int k = 0; k < 2; ++k) {
        const auto at = [&](double turn) {
            const VectorXd turned = std::cos(turn) * direction + std::sin(turn) * here.axes.col(k);
            return contrast_value(GetParam(), data.transpose() * turned);
        };
        EXPECT_NEAR((at(angle) - at(-angle)) / (2 * angle), here.slopes[k],
                    1e-4 * here.slopes.norm());
        EXPECT_NEAR((at(angle) - 2 * at(0) + at(-angle)) / (angle * angle), here.curvatures[k],
                    1e-2 * here.curvatures.norm());
    }
}

TEST(contrast, kurtosis_curves_as_equation_33_says)
{
    generator random(5, 100000);
    const scene mixed = random.mix(random.uniform(2));
    const double uniform_kurtosis = 1.8;
    EXPECT_NEAR(survey(moment(4), mixed.whitened, mixed.truth.row(0)).curvatures[0],
                4 * (3 - uniform_kurtosis), 0.1);
}

TEST(contrast, entropy_derivatives_stay_small_beside_isolated_outliers)
{
    generator random(6, 4000);
    MatrixXd sources = random.gaussian(2);
    sources.row(0).head(4) << 8, -11, 15, 30;
    const scene mixed = random.mix(sources);
    const expansion here = expand(entropy, mixed.whitened, mixed.truth.row(0));
    EXPECT_LT(here.scores.head(4).cwiseAbs().maxCoeff(), 0.1);
    EXPECT_LT(here.hessian.norm(), 5);
}

} // namespace
} // namespace gr::bca::dca::testing
