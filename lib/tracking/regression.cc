// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/regression.h"

#include "estimation/linear_algebra.h"

namespace gr::bca {
namespace {

// A little above the rounding of sums in single precision.
constexpr double rounding = 1e-6;

Eigen::ArrayXf
find_used(const window& samples, const std::vector<cleaned_signal>& references, int reach)
{
    const Index length = samples.length();
    Eigen::ArrayXf known = Eigen::ArrayXf::Zero(length + 2);
    known.segment(1, length).setOnes();
    for (const cleaned_signal& one : references) {
        const auto* rails = reinterpret_cast<const float*>(one.reference.data());
        for (Index n = 0; n < one.reference.size(); ++n) {
            known(n + 1) =
                std::abs(rails[2 * n]) + std::abs(rails[2 * n + 1]) > 0 ? known(n + 1) : 0;
        }
    }
    return erode(known, reach).segment(1, length) * samples.kept();
}

} // namespace

regression::regression(const window& samples,
                       const column_vector& offsets,
                       const std::vector<cleaned_signal>& references,
                       std::vector<term> terms)
    : d_terms(std::move(terms)), d_axis{ samples.middle(),
                                         static_cast<double>(samples.length()) / 2 },
      d_antennas(samples.centred(offsets)), d_design(samples.length(), d_terms.size())
{
    const Index length = samples.length();
    int reach = 0;
    for (const term& one : d_terms) {
        reach = std::max(reach, std::abs(one.lag));
    }
    d_used = find_used(samples, references, reach);
    d_count = d_used.sum();
    weigh(d_antennas, d_used);

    const auto edge = static_cast<float>(d_axis(static_cast<double>(samples.end() - 1)));
    std::vector<Eigen::ArrayXf> weights{ d_used };
    for (Index j = 0; j < d_design.cols(); ++j) {
        const auto [source, lag, power] = d_terms[j];
        while (static_cast<int>(weights.size()) <= power) {
            weights.emplace_back(weights.back() * Eigen::ArrayXf::LinSpaced(length, -edge, edge));
        }
        auto column = d_design.col(j);
        if (source == term::dc) {
            column.setOnes();
        } else if (length > 2 * Index{ reach }) {
            column.head(reach).setZero();
            column.segment(reach, length - 2 * Index{ reach }) =
                references[source].reference.segment(reach - lag, length - 2 * Index{ reach });
            column.tail(reach).setZero();
        } else {
            column.setZero();
        }
        weigh(column, weights[power]);
    }
    d_gram = loaded(bca::gram(d_design), reach > 0 ? rounding : 1e-10);
    d_cross = cross_sum(d_antennas, d_design);
    d_scatter = bca::gram(d_antennas);
}

std::vector<int> regression::terms_of(int transmitter, int power) const
{
    std::vector<int> indices;
    for (int j = 0; j < static_cast<int>(d_terms.size()); ++j) {
        if (d_terms[j].transmitter == transmitter && d_terms[j].power == power) {
            indices.push_back(j);
        }
    }
    return indices;
}

matrix regression::precision(const matrix& explained) const
{
    const double spare =
        std::max(d_count - static_cast<double>(d_design.cols() + d_antennas.cols()), 1.0);
    return cholesky((loaded(d_scatter, rounding) - explained) / spare).inverse();
}

waveforms regression::residual(const matrix& coefficients) const
{
    signal_set terms(d_design);
    terms.rows.resize(coefficients.cols());
    return d_antennas - combine(coefficients, terms);
}

double likelihood_gain(const matrix& coefficients, const matrix& gram, const matrix& precision)
{
    return times(precision, coefficients)
        .cwiseProduct(times(coefficients, gram).conjugate())
        .sum()
        .real();
}

} // namespace gr::bca
