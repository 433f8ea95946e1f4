// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/detector.h"

namespace gr::bca::survey {

//! In cycles a sample, from -0.5 to 0.5.
struct band {
    double low = 0;
    double high = 0;
    double over_floor_db = 0; //!< its mean density over the noise floor, while it is occupied

    double centre() const { return (low + high) / 2; }
    double width() const { return high - low; }
};

//! Of a spectrum, where the share of 99 % of its power lies, as the ITU defines a bandwidth.
band occupied_part(const Eigen::ArrayXd& spectrum);

/*!
 * \brief The channels to select for what a detector found, from low to high.
 *
 * Each holds one signal, or several that overlap, with room for their edges. A channel that is
 * much wider than another may enclose it.
 */
std::vector<band> occupied_channels(const bin_covariances& occupied);

//! The same for a stretch that is all there is.
std::vector<band> occupied_channels(const stretch& channels);

} // namespace gr::bca::survey
