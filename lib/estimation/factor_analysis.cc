// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/factor_analysis.h"

#include "estimation/linear_algebra.h"
#include "estimation/significance.h"

namespace gr::bca {

std::optional<Eigen::ArrayXd>
own_noise(const matrix& covariance, Index signals, double samples, const Eigen::ArrayXd& guess)
{
    constexpr int most_steps = 8;
    // In nepers. A spread of less than 0.5 dB changes no filter and no tag.
    constexpr double least_spread = 0.1;
    // 20 dB. More is a signal, or the empty direction between two copies of a sensor.
    constexpr double widest_spread = 4.6;
    const Index spare = covariance.rows() - signals;
    if (spare < 2 || !(guess > 0).all()) {
        return std::nullopt;
    }
    const double chance =
        std::sqrt(2 * chance_gain(static_cast<double>(spare * spare) / 2, costly_alarm) / samples);
    Eigen::ArrayXd noise = guess;
    for (int step = 0; step < most_steps; ++step) {
        const Eigen::VectorXd scales = noise.rsqrt();
        const auto [levels, axes] =
            decompose(scales.asDiagonal() * covariance * scales.asDiagonal());
        const Eigen::ArrayXd errors = levels.head(spare).array().max(1e-30).log();
        if (errors.maxCoeff() - errors.minCoeff() <
            (step == 0 ? least_spread + chance : least_spread)) {
            return step == 0 ? guess : noise * std::exp(errors.mean());
        }
        if (errors.maxCoeff() - errors.minCoeff() > widest_spread) {
            break;
        }
        // Fisher's scoring. The loading is a prior of 4 dB, against errors of 1 dB in the model.
        constexpr double loading = 0.05;
        const matrix rows = axes.topRows(spare);
        matrix information = times(rows.adjoint(), rows).cwiseAbs2();
        information.diagonal().array() += loading;
        const matrix score = (errors - errors.mean()).matrix().transpose() * rows.cwiseAbs2();
        noise *=
            (cholesky(information).divide(score).real().transpose().array() + errors.mean()).exp();
    }
    return std::nullopt;
}

} // namespace gr::bca
