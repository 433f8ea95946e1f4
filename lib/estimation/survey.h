// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"

namespace gr::bca {

//! The eigenvalues of one block's covariance, weakest first, and what they stand for.
struct array_survey {
    eigen_decomposition covariance;
    int dead = 0;  //!< directions with nothing but rounding in them
    int quiet = 0; //!< the next ones: antennas of low gain, whose noise says nothing of the others'
    int prominent = 0; //!< directions that stand out from white noise, however little
    int rank = 0;      //!< the strongest directions, in which to look for transmitters

    //! Rows that reduce the block to its `count` strongest directions, centred and whitened.
    matrix whitening_rows(int count, const matrix& moments) const;
    //! The weakest level that is neither dead nor quiet: noise, unless transmitters fill the array.
    double lowest_level() const;
};

//! Errs toward a high rank: what the search then finds to be noise is dropped.
//! `known_noise`, if not zero, is the antennas' noise as last measured.
array_survey survey_array(observation& block, int expected_sources, double known_noise = 0);

} // namespace gr::bca
