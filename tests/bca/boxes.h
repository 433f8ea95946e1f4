// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/ascent.h"

#include <array>

namespace gr::bca::test {

inline constexpr std::array all_objectives{ objective::J1, objective::J21, objective::J22,
                                            objective::J2INF };

// Each `stream` gives other values, and so does each test::seed().

//! Independent Gaussians of unit power.
matrix gaussian(int rows, int count, int rails, unsigned stream);
//! Independent sources of unit power, a row each, uniform on each rail.
matrix uniform_sources(int rows, int count, int rails, unsigned stream);
//! The same with this many equally likely levels on each rail.
matrix level_sources(int rows, int count, int rails, int levels, unsigned stream);
//! Every corner of the box with rails at +-1, some of them several times.
matrix corners(int rows, int rails);

//! Sources, centred and whitened: sources = colouring * block, but for their mean.
struct whitened_sources {
    whitened_sources(matrix sources, int rails);

    //! The least ratio, in dB, of one rail of one source to all the others in an output's rail.
    double worst_sir_db(const matrix& weights) const;

    sample_block block;
    matrix colouring;
};

//! The mean of a b^H over the columns.
matrix mean_product(const matrix& a, const matrix& b);
double relative_error(const matrix& actual, const matrix& expected);

//! The paper's real form of a complex matrix.
Eigen::MatrixXd psi(const matrix& weights);

} // namespace gr::bca::test
