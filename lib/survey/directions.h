// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/levels.h"

namespace gr::bca::survey {

//! What the covariance of the channels shows.
struct directions {
    std::vector<double> eigenvalues; //!< largest first
    //! For each channel: the others hear something in common, and it does not.
    std::vector<bool> isolated;
    //! The power from some direction switches on and off within a few blocks.
    bool bursty = false;
};

//! The channels must be centred and equally long.
directions find_directions(const stretch& channels);

} // namespace gr::bca::survey
