// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/levels.h"

namespace gr::bca::survey {

//! In cycles a sample, from -0.5 to 0.5.
struct band {
    double low = 0;
    double high = 0;
    double over_floor_db = 0; //!< its mean density over the noise floor
};

//! Where the centred channels' spectrum stands out from its floor, from low to high.
std::vector<band> occupied_bands(const stretch& channels);

} // namespace gr::bca::survey
