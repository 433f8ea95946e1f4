// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The methods that solve each block afresh from the last block's rows, with nothing after them.

#include "bca/sample_block.h"

#include <gnuradio/bca/settings.h>

namespace gr::bca {

//! z = weights * x + offsets, for whitened samples x.
struct whitened_rows {
    matrix weights;
    Eigen::VectorXcd offsets;

    //! As rows on the inputs, which `whitening` turns into x.
    matrix on_inputs(const matrix& whitening) const;
};

bool uses_block_solver(const separator_settings& settings);

//! `warm` tells that the start separated the last block.
whitened_rows solve_block(const sample_block& whitened,
                          const matrix& start,
                          bool warm,
                          const separator_settings& settings);

} // namespace gr::bca
