// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Hermitian, positive semidefinite matrices: covariances and the Gram matrices of regressions.

#include "bca/algebra.h"

namespace gr::bca {

//! The factor L of L L^H. A dimension that the earlier ones explain gets next to no weight.
class cholesky
{
public:
    explicit cholesky(matrix hermitian);

    //! b L^-H: the covariances b with the dimensions, once these are orthonormalised in order.
    matrix innovations(matrix b) const;
    //! The weights on the first dimensions that go with the first columns of innovations().
    matrix weights(matrix innovations) const;
    //! b (L L^H)^-1
    matrix divide(const matrix& b) const { return weights(innovations(b)); }
    //! L^-1
    matrix whitener() const;
    matrix inverse() const;
    double log_determinant() const;
    //! What the earlier dimensions leave of each one's power.
    Eigen::ArrayXd pivots() const { return d_factor.diagonal().real().array().square(); }

private:
    void substitute_rows(matrix& rows, bool transposed) const;

    matrix d_factor;
};

//! With each diagonal entry larger by that share of itself.
matrix loaded(matrix hermitian, double share);

//! The unitary matrix nearest to a square one.
matrix nearest_unitary(const matrix& square);

} // namespace gr::bca
