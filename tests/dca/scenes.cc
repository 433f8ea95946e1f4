// SPDX-License-Identifier: GPL-3.0-or-later
#include "scenes.h"

#include "dca/geometry.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca::dca::testing {

using Eigen::Index;
using Eigen::MatrixXd;

namespace {

double sir_db_of(double cosine)
{
    return 10 * std::log10(cosine * cosine / std::max(1 - cosine * cosine, 1e-15));
}

} // namespace

double scene::sir_db(const Eigen::VectorXd& direction) const
{
    return sir_db_of((truth * direction).cwiseAbs().maxCoeff());
}

double scene::worst_sir_db(const MatrixXd& rows) const
{
    return sir_db_of((rows * truth.transpose()).cwiseAbs().colwise().maxCoeff().minCoeff());
}

template <typename Distribution>
MatrixXd generator::draw(Index rows, Distribution distribution)
{
    MatrixXd values(rows, d_samples);
    for (double& value : values.reshaped())
        value = distribution(d_engine);
    return values;
}

MatrixXd generator::gaussian(Index rows) { return draw(rows, std::normal_distribution<>()); }

MatrixXd generator::uniform(Index rows)
{
    return draw(rows, std::uniform_real_distribution<>(-1, 1));
}

MatrixXd generator::binary(Index rows) { return uniform(rows).cwiseSign(); }

MatrixXd generator::exponential(Index rows)
{
    return draw(rows, std::exponential_distribution<>());
}

MatrixXd generator::laplace(Index rows)
{
    const MatrixXd signs = binary(rows);
    return exponential(rows).cwiseProduct(signs);
}

MatrixXd generator::assorted(Index rows)
{
    const std::array families{ &generator::uniform, &generator::laplace, &generator::binary,
                               &generator::exponential };
    MatrixXd sources(rows, d_samples);
    for (Index row = 0; row < rows; ++row)
        sources.row(row) = (this->*families.at(row % families.size()))(1);
    return sources;
}

MatrixXd generator::abundances(Index rows, Index materials)
{
    const MatrixXd amounts = uniform(materials).cwiseAbs();
    return amounts.topRows(rows) * amounts.colwise().sum().cwiseInverse().asDiagonal();
}

MatrixXd generator::coloured(Index rows, double pole)
{
    MatrixXd noise = gaussian(rows);
    noise.col(0) /= std::sqrt(1 - pole * pole);
    for (Index t = 1; t < d_samples; ++t)
        noise.col(t) += pole * noise.col(t - 1);
    return noise;
}

scene generator::mix(const MatrixXd& sources)
{
    const auto count = static_cast<double>(d_samples);
    const MatrixXd centred = sources.colwise() - sources.rowwise().mean();
    const MatrixXd mixing = gaussian(sources.rows()).leftCols(sources.rows());
    const MatrixXd mixtures = mixing * centred;
    const auto [powers, axes] = decompose(mixtures * mixtures.transpose() / count);
    const MatrixXd whitener = powers.cwiseSqrt().cwiseInverse().asDiagonal() * axes.transpose();
    const MatrixXd whitened = whitener * mixtures;
    const MatrixXd correlations = centred * whitened.transpose();
    return { whitened, correlations.rowwise().normalized() };
}

MatrixXd stack(const MatrixXd& top, const MatrixXd& bottom)
{
    MatrixXd both(top.rows() + bottom.rows(), top.cols());
    both << top, bottom;
    return both;
}

} // namespace gr::bca::dca::testing
