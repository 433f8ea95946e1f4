// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! The eigenvalues of a covariance, split into transmitters, white noise and nothing at all.
struct subspace {
    Eigen::VectorXd levels; //!< descending, without directions that hold only rounding
    matrix rows;            //!< the adjoints of their eigenvectors
    int rank = 0;           //!< levels that stand out from the lowest

    int size() const { return static_cast<int>(levels.size()); }
    //! Rows that give the strongest directions at unit power.
    matrix whitener(int count) const;
};

//! From a covariance of `samples` independent samples. Levels count as equal within `tolerance`.
subspace split_subspace(const matrix& covariance, double samples, double tolerance);

} // namespace gr::bca
