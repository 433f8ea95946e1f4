// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Acquisition: an objective with a smooth range, climbed by a quasi-Newton method.
//
// A power mean of order k weights each sample by how near it lies to the extreme, where the
// alpha-range weights it by one or zero. That makes the objective smooth enough for second-order
// steps. Low orders have few local maxima; high ones tend to the true range, and so to the
// paper's guarantee for dependent sources.

#include "bca/sample_block.h"

#include <gnuradio/bca/settings.h>

#include <deque>

namespace gr::bca {

class soft_ascent
{
public:
    explicit soft_ascent(objective kind = objective::J21) : d_kind(kind) {}

    /*!
     * The objective for order 2^octaves on centred, whitened samples, for each rail and with
     * each row at its best scale: half of log det(W W^H) less the sum of the logs of each output's
     * size. That is the geometric mean of its rails' ranges for J1, and otherwise their norm, so on
     * real samples the four objectives are one. Also sets gradient() and midpoints().
     */
    double evaluate(const sample_block& whitened, const matrix& weights, int octaves);

    //! With respect to the real and imaginary parts of W.
    const matrix& gradient() const { return d_gradient; }
    //! The centre of each output's box.
    const Eigen::VectorXcd& midpoints() const { return d_midpoints; }

    //! Climbs until the gain is negligible or `evaluations` are spent. Leaves rows of unit norm.
    void climb(const sample_block& whitened, matrix& weights, int octaves, int evaluations);

private:
    struct secant {
        matrix step;
        matrix gradient_fall;
        double curvature;
    };

    matrix direction(const matrix& weights, int octaves) const;

    objective d_kind;
    kernels::planar d_outputs;
    kernels::planar d_scores;
    matrix d_correlation;
    matrix d_gradient;
    matrix d_duals; //!< (W W^H)^-1 W
    Eigen::VectorXcd d_midpoints;
    std::deque<secant> d_history;
};

} // namespace gr::bca
