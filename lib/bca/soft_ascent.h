// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Acquisition: J2,1 with a smooth range, climbed by a quasi-Newton method.
//
// A power mean of order k weights each sample by how near it lies to the extreme, where the
// alpha-range weights it by one or zero. That makes the objective smooth enough for second-order
// steps. Low orders have few local maxima; high ones tend to the true range, and so to the
// paper's guarantee for dependent sources.

#include "bca/sample_block.h"

#include <deque>

namespace gr::bca {

class soft_ascent
{
public:
    /*!
     * The objective for order 2^octaves and a square W on centred, whitened samples, for each rail
     * and with each row at its best scale: log |det W| less the sum of the logs of each output's
     * summed ranges. Also sets gradient() and midpoints().
     */
    double evaluate(const sample_block& whitened, const matrix& weights, int octaves);

    //! With respect to P in (I + P) W.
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

    matrix direction(const matrix& gradient, int octaves) const;

    kernels::planar d_outputs;
    kernels::planar d_pulls;
    matrix d_correlation;
    matrix d_gradient;
    Eigen::VectorXcd d_midpoints;
    std::deque<secant> d_history;
};

} // namespace gr::bca
