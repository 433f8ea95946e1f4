// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Pham's maximum-likelihood separation of Gaussian signals whose variances differ from cell to
// cell.

#include "estimation/waveform.h"

namespace gr::bca {

//! Entry (i, j) concerns the leak of signal j into signal i.
struct cell_sums {
    explicit cell_sums(Index signals);

    //! Adds cells of `cell` values, each with a weight, in which signal `row` has one variance.
    void add(const waveforms& values, Index cell, Index row, const Eigen::ArrayXf& weights);

    matrix gradient; //!< z_i conj(z_j) / variance_i
    Eigen::MatrixXd
        curvature; //!< variance_j / variance_i, with the number of values on the diagonal
    Eigen::MatrixXd contrast; //!< the curvature less what estimating the variances adds to it
    Eigen::MatrixXd scatter;  //!< the variance of the gradient, by its cells
};

//! The sum of |z|^2 over each whole cell.
Eigen::ArrayXf cell_energies(const waveform_view& z, Index cell);

//! The leaks that Newton's method finds for each pair of signals.
matrix solve_leaks(const matrix& gradient, const Eigen::MatrixXd& curvature);

//! The variance of the leak of j into i, in a signal's power; 1 if nothing tells them apart.
double leak_variance(const Eigen::MatrixXd& contrast, Index i, Index j);

} // namespace gr::bca
