// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/leak_regression.h"

#include "estimation/joint_diagonalisation.h"
#include "estimation/spectrum.h"

namespace gr::bca {

leak_regression::leak_regression(const waveform_view& signal,
                                 const signal_set& others,
                                 Index cell,
                                 double prior_variance)
    : d_signal(signal.head(signal.size() / cell * cell)), d_cell(cell),
      d_spread(correlation_length(signal, others[0])), d_prior_variance(prior_variance)
{
    const Eigen::ArrayXf own = cell_energies(d_signal, cell);
    Eigen::ArrayXf heard = Eigen::ArrayXf::Zero(own.size());
    for (Index j = 0; j < others.size(); ++j) {
        heard += cell_energies(others[j], cell);
    }
    // Where the others are quiet, they hold only noise and this signal's own leaks.
    constexpr float over_the_floor = 10;
    const float floor = over_the_floor * quantile(own, 0.05) + 1e-6F * heard.mean() + 1e-30F;
    d_relevance = (heard / (own + floor)).square();
    d_relevance /= 1 + d_relevance;
    reweigh(d_signal);
}

double leak_regression::gain(const signal_set& terms) const
{
    // Lifting the noise out of the others' empty bands gains too, but is no sign of a leak.
    constexpr double loading = 0.02;
    const normal_equations equations = weigh_terms(terms, loading);
    return equations.factor.innovations(equations.cross).squaredNorm();
}

void leak_regression::refit(const signal_set& terms)
{
    const normal_equations equations = weigh_terms(terms, 1e-4);
    d_coefficients = equations.factor.divide(equations.cross);
    d_covariance = d_spread * equations.factor.inverse();
    waveform residual = d_signal - combine(d_coefficients, terms.part(0, d_signal.size())).col(0);
    keep_known(residual, d_signal);
    reweigh(residual);
}

leak_regression::normal_equations leak_regression::weigh_terms(const signal_set& terms,
                                                               double loading) const
{
    waveforms weighted(d_signal.size(), terms.size() + 1);
    for (Index j = 0; j < terms.size(); ++j) {
        weighted.col(j) = terms[j].head(d_signal.size());
    }
    weighted.col(terms.size()) = d_signal;
    weigh(weighted, d_weights);
    const matrix all = gram(weighted);
    matrix products = loaded(all.topLeftCorner(terms.size(), terms.size()), loading);
    products.diagonal().array() += d_spread / d_prior_variance;
    return { cholesky(std::move(products)), all.bottomLeftCorner(1, terms.size()) };
}

void leak_regression::reweigh(const waveform& residual)
{
    const Eigen::ArrayXf energies = cell_energies(residual, d_cell);
    // A floor 40 dB down keeps one cell that is quiet by chance from deciding everything.
    const Eigen::ArrayXf precisions =
        static_cast<float>(d_cell) * d_relevance / (energies + 1e-4F * energies.mean() + 1e-30F);
    d_weights = precisions.sqrt().eval().transpose().replicate(d_cell, 1).reshaped();
    if (count_samples(d_signal) < static_cast<double>(d_signal.size())) {
        d_weights = (d_signal != sample()).select(d_weights, 0);
    }
}

} // namespace gr::bca
