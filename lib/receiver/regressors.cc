// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/regressors.h"

#include "estimation/linear_algebra.h"

namespace gr::bca {
namespace {

//! The delays of a band-limited signal depend on each other, and sums are in single precision.
cholesky factorised(const signal_set& terms) { return cholesky(loaded(gram(terms), 3e-6)); }

} // namespace

regressors::regressors(const waveforms& signals, filter_shape shape)
    : d_storage(signals.rows() + 2 * Index{ shape.reach }, signals.cols() * (shape.degree + 1)),
      d_terms(nullptr, 0, signals.rows())
{
    const Index count = signals.cols();
    for (int power = 0; power <= shape.degree; ++power) {
        auto block = d_storage.middleCols(power * count, count);
        if (power == 0) {
            block = padded(signals, shape.reach);
        } else {
            block = d_storage.middleCols((power - 1) * count, count);
            weigh(block, Eigen::ArrayXf::LinSpaced(block.rows(), -1, 1).eval());
        }
        for (int tap = 0; tap < shape.taps(); ++tap) {
            const int lag = tap % 2 == 1 ? (tap + 1) / 2 : -tap / 2;
            for (Index k = 0; k < count; ++k) {
                d_terms.rows.push_back(block.col(k).data() + shape.reach - lag);
            }
        }
    }
}

matrix regressors::fit(const signal_set& targets, stretch where) const
{
    const signal_set terms = d_terms.part(where.begin, where.length());
    return factorised(terms).divide(cross_sum(targets.part(where.begin, terms.length), terms));
}

Eigen::VectorXd regressors::explained(const signal_set& targets, stretch where) const
{
    const signal_set terms = d_terms.part(where.begin, where.length());
    return factorised(terms)
        .innovations(cross_sum(targets.part(where.begin, terms.length), terms))
        .colwise()
        .squaredNorm();
}

matrix weights_at(const matrix& weights, filter_shape shape, double share)
{
    const Index count = weights.cols() / (shape.degree + 1);
    matrix result = weights.rightCols(count);
    for (int power = shape.degree; power-- > 0;) {
        result = result * (2 * share - 1) + weights.middleCols(power * count, count);
    }
    return result;
}

} // namespace gr::bca
