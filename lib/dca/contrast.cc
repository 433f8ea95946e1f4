// SPDX-License-Identifier: GPL-3.0-or-later
#include "dca/contrast.h"

#include "dca/gaussian.h"
#include "dca/histogram.h"

#include <algorithm>
#include <cmath>

namespace gr::bca::dca {
namespace {

using Eigen::MatrixXd;
using Eigen::RowVectorXd;

//! Bins in one window width. With three, binning costs far less accuracy than sampling does.
constexpr double bins_per_width = 3;
//! Deviations. Moments have no window, and need fine bins however few the samples are.
constexpr double widest_bin = 1.0 / 16;
//! Keeps the logarithm finite in bins that no sample reaches, and which carry no weight.
constexpr double least_density = 1e-30;

//! A contrast as a function of the bins' masses.
struct functional {
    double value;
    RowVectorXd gradient;
    MatrixXd coupling; //!< jacobian * (its Hessian by the masses) * jacobian'
};

histogram bin(const Eigen::VectorXd& output)
{
    return { output, std::min(parzen_width(output.size()) / bins_per_width, widest_bin) };
}

double window_variance(const histogram& bins)
{
    return std::pow(parzen_width(bins.num_samples()), 2);
}

template <typename Function>
RowVectorXd tabulate(const histogram& bins, Function function)
{
    return RowVectorXd::NullaryExpr(bins.masses().size(),
                                    [&](Eigen::Index k) { return function(bins.centre(k)); });
}

//! Eq. 37. Each kernel is narrower than the paper's by what the binning has already blurred.
functional non_gaussianity(const histogram& bins, const MatrixXd& jacobian)
{
    const double window = window_variance(bins) - bins.blur();
    const RowVectorXd own = bins.smooth(bins.masses(), 2 * window);
    const RowVectorXd normal = tabulate(bins, [&](double x) { return gaussian(x, 1 + window); });
    return { bins.masses().dot(own - 2 * normal) + gaussian(0, 2), 2 * (own - normal),
             2 * bins.smooth(jacobian, 2 * window) * jacobian.transpose() };
}

/*!
 * Eq. 36. The density divides only a bin's own mass or that mass's derivative. The mass is part of
 * the density there, so the ratios stay bounded however thin the tails are.
 */
functional entropy(const histogram& bins, const MatrixXd& jacobian)
{
    const double window = window_variance(bins) - 2 * bins.blur();
    const RowVectorXd density = bins.smooth(bins.masses(), window).cwiseMax(least_density);
    const RowVectorXd log_density = density.array().log();
    const RowVectorXd share = bins.masses().cwiseQuotient(density);
    const MatrixXd log_jacobian =
        bins.smooth(jacobian, window) * density.cwiseInverse().asDiagonal();
    const MatrixXd cross = jacobian * log_jacobian.transpose();
    const MatrixXd weighted = log_jacobian * bins.masses().asDiagonal();
    return { -bins.masses().dot(log_density), -log_density - bins.smooth(share, window),
             weighted * log_jacobian.transpose() - cross - cross.transpose() };
}

//! Eq. 39. The spline rounds the cusp at zero, so that the curvature exists for beta <= 1 too.
functional moment(const histogram& bins, const MatrixXd& jacobian, double beta)
{
    const auto power = [&](double x) { return std::pow(std::abs(x), beta); };
    const double step = bins.spacing();
    // Taking off a sixth of the second difference undoes the spline's blur.
    const RowVectorXd powers = tabulate(bins, [&](double x) {
        return power(x) - (power(x - step) - 2 * power(x) + power(x + step)) / 6;
    });
    return { bins.masses().dot(powers), powers, MatrixXd::Zero(jacobian.rows(), jacobian.rows()) };
}

functional
evaluate(const contrast_function& contrast, const histogram& bins, const MatrixXd& jacobian)
{
    if (contrast.kind == bca::contrast::MOMENT)
        return moment(bins, jacobian, contrast.beta);
    if (contrast.kind == bca::contrast::ENTROPY)
        return entropy(bins, jacobian);
    return non_gaussianity(bins, jacobian);
}

functional evaluate(const contrast_function& contrast, const histogram& bins)
{
    return evaluate(contrast, bins, MatrixXd(0, bins.masses().size()));
}

} // namespace

double contrast_value(const contrast_function& contrast, const Eigen::VectorXd& output)
{
    return evaluate(contrast, bin(output)).value;
}

double gaussian_value(const contrast_function& contrast)
{
    if (contrast.kind == bca::contrast::MOMENT)
        return std::exp2(contrast.beta / 2) * std::tgamma((contrast.beta + 1) / 2) / std::sqrt(pi);
    if (contrast.kind == bca::contrast::ENTROPY)
        return (1 + std::log(2 * pi)) / 2;
    return 0;
}

Eigen::VectorXd influence(const contrast_function& contrast, const Eigen::VectorXd& output)
{
    const histogram bins = bin(output);
    return bins.spline<0>(evaluate(contrast, bins).gradient);
}

expansion
expand(const contrast_function& contrast, const MatrixXd& data, const Eigen::VectorXd& direction)
{
    const histogram bins = bin(data.transpose() * direction);
    const MatrixXd jacobian = bins.jacobian(data);
    const functional local = evaluate(contrast, bins, jacobian);
    const Eigen::VectorXd bends = bins.spline<2>(local.gradient) / static_cast<double>(data.cols());
    const MatrixXd weighted = data * bends.asDiagonal();
    return { local.value, jacobian * local.gradient.transpose(),
             weighted * data.transpose() + local.coupling, bins.spline<1>(local.gradient) };
}

} // namespace gr::bca::dca
