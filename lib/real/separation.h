// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "real/output.h"

namespace gr::bca::real {

/*!
 * One block's result: sources = weights * inputs + offsets.
 *
 * Real sources may depend on each other and change their statistics under one mixing matrix, so
 * each block is solved anew. Only gains, offsets and locks are carried over.
 */
struct separation {
    struct rating {
        double inverse_sinr = worst_inverse_sinr;
        double alpha = 0;
        bool non_gaussian = false;
        bool locked = false;
    };

    matrix weights; //!< sources by inputs
    vector offsets;
    matrix channel; //!< inputs by sources
    vector memory;  //!< the samples that each source's gain and offset rest on
    std::vector<rating> ratings;
    double independent_share = 1; //!< what a sample of the slowest source is worth

    explicit separation(Eigen::Index inputs) : weights(0, inputs), channel(inputs, 0) {}
    int size() const { return static_cast<int>(ratings.size()); }
};

//! The earlier sources in a block's whitened space, and rows for the directions that they leave.
//! Empty if they do not fit into it.
matrix warm_rows(const separation& before, const moments& block, const matrix& whitening);

//! Scales and shifts each output so that it continues the source that it carried before.
separation carry_over(const separation& before,
                      const std::vector<output>& outputs,
                      const moments& block,
                      const matrix& whitening);

} // namespace gr::bca::real
