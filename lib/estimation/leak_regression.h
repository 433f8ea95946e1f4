// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/linear_algebra.h"
#include "estimation/waveform.h"

namespace gr::bca {

/*!
 * \brief The regression of a signal on what leaks into it, by maximum likelihood.
 *
 * The signal is Gaussian with a variance for each cell of samples. That makes it least squares with
 * weights from the last residual, in which the quiet cells count most.
 */
class leak_regression
{
public:
    /*!
     * \param others the signals that may leak into it
     * \param prior_variance of each coefficient
     */
    leak_regression(const waveform_view& signal,
                    const signal_set& others,
                    Index cell,
                    double prior_variance);

    //! Samples that are worth an independent one.
    double spread() const { return d_spread; }
    //! The nats that these terms would gain under the present weights.
    double gain(const signal_set& terms) const;
    //! One step toward the maximum.
    void refit(const signal_set& terms);

    //! One row.
    const matrix& coefficients() const { return d_coefficients; }
    const matrix& covariance() const { return d_covariance; }

private:
    struct normal_equations {
        cholesky factor;
        matrix cross;
    };

    normal_equations weigh_terms(const signal_set& terms, double loading) const;
    void reweigh(const waveform& residual);

    waveform d_signal; //!< whole cells of it
    Index d_cell;
    double d_spread;
    double d_prior_variance;
    Eigen::ArrayXf d_relevance; //!< of each cell, up to 1
    Eigen::ArrayXf d_weights;   //!< their square roots
    matrix d_coefficients;
    matrix d_covariance;
};

} // namespace gr::bca
