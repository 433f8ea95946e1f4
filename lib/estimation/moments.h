// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Second moments of the array.
//
// Inputs are led by a constant 1, so that DC is one more thing to null. "Moments" are the mean of
// [1; y] [1; y]^H, and a "row" of weights holds an offset followed by a weight for each antenna.

#include "bca/algebra.h"

namespace gr::bca {

//! The antennas' covariance about their mean.
void centre(const matrix& moments, matrix& covariance);

//! The variance that rounding alone may put on an antenna. Moments include it, so that a dead or
//! duplicated antenna leaves them invertible.
double rounding_floor(double variance, complex mean);

//! Rows that apply `weights` to the antennas less their mean.
matrix centred_rows(const matrix_view& weights, const matrix& moments);

//! Turns inputs with the given moments into uncorrelated ones of unit power.
class whitener
{
public:
    void set(const matrix& moments);

    //! The inverse Cholesky factor. Its antenna corner whitens the covariance.
    const matrix& transform() const { return d_transform; }

    //! How unlike these moments the others are: the Kullback-Leibler divergence of two complex
    //! Gaussians, in nats a sample.
    double divergence(const matrix& others);

    //! The mean power of other inputs, whitened: 1 if they are alike, far more if they hold
    //! something in a direction where these had nothing.
    double whitened_power(const matrix& others) const;

private:
    matrix d_factor;
    matrix d_transform;
    matrix d_product;
    double d_log_determinant = 0;
};

//! How far the log determinant of a covariance from `count` independent samples falls short of
//! the true one, on average.
double log_determinant_bias(int dimensions, double count);

//! Each output's source as the antennas hear it: a row (the adjoint of the channel's column) for
//! each row of weights. It holds for correlated sources too.
matrix channel_rows(const matrix& rows, const matrix& moments);

} // namespace gr::bca
