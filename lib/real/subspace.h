// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Which of a block's directions hold sources, and which only noise.

#include "real/solver.h"

namespace gr::bca::real {

struct signal_subspace {
    matrix whitening; //!< of centred samples, a row for each direction to search, strongest first
    vector powers;    //!< along those
    Eigen::Index expected = 0; //!< how many sources their powers suggest, at most one a port
};

//! Errs toward too many directions: without_noise() drops what the solver then finds to be noise.
signal_subspace find_subspace(const matrix& centred, const moments& block, int ports);

//! A Gaussian output may be a source. It is noise beyond the expected number, or when it is white
//! and the inputs' weakest direction, 20 dB below their strongest.
std::vector<output> without_noise(const std::vector<output>& outputs, const signal_subspace& space);

} // namespace gr::bca::real
