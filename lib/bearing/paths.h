// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca::bearing {

/*!
 * The paths by which one transmitter reaches the antennas, as two moments of its response c(lag).
 * Neither depends on its phase or its timing, so those of different times add up.
 */
struct paths {
    //! As separator::response() gives it. Each antenna's is divided by its receiver's gain.
    static paths of(const std::vector<sample>& response, const column_vector& gains);

    //! Its weight counts in samples, or in whatever measures how well it is known.
    void add(const paths& other, double weight);

    //! From 0 to 1. Unlike mismatch(), it is quick enough for every block.
    double likeness(const paths& other) const;

    //! Orthonormal rows whose adjoints span the paths, the strongest first.
    matrix subspace() const;

    matrix power;  //!< the sum of c c^H, with a trace of 1 for each unit of weight
    matrix moment; //!< the sum of lag c c^H, with lags counted from their mean
};

//! Of two such subspaces: the share of the strongest dimension of `b` that lies outside `a`.
double mismatch(const matrix& a, const matrix& b);

} // namespace gr::bca::bearing
