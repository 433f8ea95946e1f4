// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/regression.h"

#include "estimation/carriers.h"
#include "estimation/linear_algebra.h"
#include "estimation/work.h"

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
        // Most lack only their margins.
        const Index size = one.reference.size();
        const Index edge =
            count_samples(one.reference.segment(one.margin, size - 2 * one.margin)) ==
                    static_cast<double>(size - 2 * one.margin)
                ? one.margin
                : size;
        for (Index n = 0; n < edge; ++n) {
            known(n + 1) = one.reference(n) == sample() ? 0 : known(n + 1);
            known(size - n) = one.reference(size - 1 - n) == sample() ? 0 : known(size - n);
        }
    }
    return erode(known, reach).segment(1, length) * samples.kept();
}

} // namespace

regression::regression(const window& samples,
                       const column_vector& offsets,
                       const std::vector<cleaned_signal>& references,
                       std::vector<term> terms,
                       Index earlier)
    : d_terms(std::move(terms)), d_axis{ samples.middle() - static_cast<double>(earlier) / 2,
                                         static_cast<double>(samples.length() + earlier) / 2 },
      d_earlier(earlier), d_antennas(samples.centred(offsets))
{
    const Index length = samples.length();
    for (const term& one : d_terms) {
        d_reach = std::max(d_reach, std::abs(one.lag));
    }
    d_used = find_used(samples, references, d_reach);
    count_work(3000 + length * d_antennas.cols());
    d_count = d_used.sum();
    weigh(d_antennas, d_used);

    // A tap's polynomial is delayed with its reference, which makes all taps delays of one signal.
    // That is as if the channel were a few samples older.
    const Eigen::ArrayXf time = d_axis.over(samples.start, length);
    const Index first = std::min<Index>(d_reach, length / 2);
    d_design.length = length > 2 * Index{ d_reach } ? length - 2 * first : 0;
    d_products.resize(references.size() + 1);
    for (const auto [source, lag, power] : d_terms) {
        std::vector<waveform>& products = d_products[source + 1];
        while (static_cast<int>(products.size()) <= power) {
            if (products.empty()) {
                products.push_back(source == term::dc ? waveform::Ones(length)
                                                      : references[source].reference);
            } else {
                products.push_back(products.back());
                weigh(products.back(), time);
            }
        }
        d_design.rows.push_back(products[power].data() + (d_design.length > 0 ? first - lag : 0));
    }
    d_gram = loaded(bca::gram(d_design, d_used.segment(first, d_design.length)),
                    d_reach > 0 ? rounding : 1e-10);
    d_cross = cross_sum(signal_set(d_antennas).part(first, d_design.length), d_design);
    d_scatter = bca::gram(d_antennas);
}

void regression::remember(const estimate& prior)
{
    const auto size = static_cast<Index>(d_terms.size());
    // Each term without its power of the time, for which the window's own Gram matrix stands.
    std::vector<int> steady(size);
    for (Index j = 0; j < size; ++j) {
        steady[j] =
            static_cast<int>(std::find_if(d_terms.begin(), d_terms.end(),
                                          [&](const term& one) {
                                              return one.transmitter == d_terms[j].transmitter &&
                                                     one.lag == d_terms[j].lag;
                                          }) -
                             d_terms.begin());
    }
    const matrix products = d_gram(steady, steady) * (static_cast<double>(d_earlier) / d_count);
    // Gauss and Legendre's nodes and weights.
    for (const auto& [node, weight] :
         { std::pair(-0.7746, 5.0 / 18), std::pair(0.0, 8.0 / 18), std::pair(0.7746, 5.0 / 18) }) {
        const double time =
            d_axis.middle - d_axis.half_length + static_cast<double>(d_earlier) * (1 + node) / 2;
        Eigen::VectorXd powers = Eigen::VectorXd::Zero(size);
        matrix taps = matrix::Zero(d_cross.rows(), size);
        for (int k = 0; k < prior.size(); ++k) {
            const channel& known = prior.transmitters[k].channel;
            const matrix then = known.at(time);
            for (Index j = 0; j < size; ++j) {
                if (const term& one = d_terms[j]; one.transmitter == k) {
                    powers(j) = std::pow(d_axis(time), one.power);
                    if (one.power == 0 && known.lags.holds(one.lag)) {
                        taps.col(j) = then.col(one.lag - known.lags.first);
                    }
                }
            }
        }
        const matrix heard = weight * times(taps, products);
        d_gram += (weight * powers).asDiagonal() * products * powers.asDiagonal();
        d_cross += heard * powers.asDiagonal();
        d_scatter += times_adjoint(heard, taps);
    }
}

void regression::disregard_carriers(const std::vector<double>& frequencies)
{
    if (frequencies.empty() || d_design.size() == 0 || d_design.length == 0) {
        return;
    }
    const waveforms carriers = carrier_terms(d_used.cast<sample>(), frequencies, 1);
    const signal_set inside = signal_set(carriers).part(d_reach, d_design.length);
    const cholesky factor(loaded(bca::gram(carriers), rounding));
    const matrix terms = factor.innovations(cross_sum(d_design, inside));
    const matrix antennas = factor.innovations(cross_sum(d_antennas, carriers));
    d_gram = loaded(d_gram, rounding) - times_adjoint(terms, terms);
    d_cross -= times_adjoint(antennas, terms);
    d_scatter = loaded(d_scatter, rounding) - times_adjoint(antennas, antennas);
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
        std::max(d_count - static_cast<double>(d_design.size() + d_antennas.cols()), 1.0);
    return cholesky((loaded(d_scatter, rounding) - explained) / spare).inverse();
}

waveforms regression::residual(const matrix& coefficients) const
{
    signal_set terms = d_design;
    terms.rows.resize(coefficients.cols());
    waveforms rest = d_antennas;
    if (terms.length > 0) {
        rest.middleRows(d_reach, terms.length) -= combine(coefficients, terms);
        weigh(rest, d_used);
    }
    return rest;
}

double likelihood_gain(const matrix& coefficients, const matrix& gram, const matrix& precision)
{
    return times(precision, coefficients)
        .cwiseProduct(times(coefficients, gram).conjugate())
        .sum()
        .real();
}

} // namespace gr::bca
