// SPDX-License-Identifier: GPL-3.0-or-later
#include "boxes.h"

#include "support/seed.h"

#include <cmath>
#include <random>
#include <vector>

namespace gr::bca::test {
namespace {

unsigned seed_of(unsigned stream) { return static_cast<unsigned>(100000 * seed() + stream); }

} // namespace

matrix gaussian(int rows, int count, int rails, unsigned stream)
{
    return random_matrix(rows, count, rails, seed_of(stream));
}

matrix level_sources(int rows, int count, int rails, int levels, unsigned stream)
{
    std::mt19937 engine(seed_of(stream));
    const double deviation = std::sqrt(rails * (std::pow(levels, 2) - 1) / 12);
    const auto draw = [&] {
        return (static_cast<double>(engine() % levels) - (levels - 1) / 2.0) / deviation;
    };
    matrix sources(rows, count);
    for (complex& value : sources.reshaped()) {
        value = { draw(), rails == 2 ? draw() : 0 };
    }
    return sources;
}

matrix uniform_sources(int rows, int count, int rails, unsigned stream)
{
    return level_sources(rows, count, rails, 1 << 24, stream);
}

matrix corners(int rows, int rails)
{
    std::vector<int> patterns;
    for (int pattern = 0; pattern < 1 << (rows * rails); ++pattern) {
        patterns.insert(patterns.end(), 1 + pattern % 3, pattern);
    }
    matrix sources(rows, patterns.size());
    for (Eigen::Index n = 0; n < sources.cols(); ++n) {
        const auto sign = [&](int bit) { return (patterns[n] >> bit & 1) != 0 ? 1.0 : -1.0; };
        for (int i = 0; i < rows; ++i) {
            sources(i, n) = { sign(i), rails == 2 ? sign(rows + i) : 0 };
        }
    }
    return sources;
}

whitened_sources::whitened_sources(matrix sources, int rails)
{
    sources.colwise() -= sources.rowwise().mean().eval();
    const auto [levels, rows] =
        decompose(times_adjoint(sources, sources) / static_cast<double>(sources.cols()));
    colouring = times(rows.adjoint(), levels.cwiseSqrt().asDiagonal() * rows);
    block.assign(times(inverse(colouring), sources), rails);
}

double whitened_sources::worst_sir_db(const matrix& weights) const
{
    const Eigen::ArrayXXd powers = psi(times(weights, inverse(colouring))).array().square();
    const Eigen::ArrayXd wanted = powers.rowwise().maxCoeff();
    return -10 * std::log10(((powers.rowwise().sum() - wanted) / wanted).maxCoeff());
}

matrix mean_product(const matrix& a, const matrix& b)
{
    return times_adjoint(a, b) / static_cast<double>(a.cols());
}

double relative_error(const matrix& actual, const matrix& expected)
{
    return (actual - expected).norm() / expected.norm();
}

Eigen::MatrixXd psi(const matrix& weights)
{
    Eigen::MatrixXd real(2 * weights.rows(), 2 * weights.cols());
    real << weights.real(), -weights.imag(), weights.imag(), weights.real();
    return real;
}

} // namespace gr::bca::test
