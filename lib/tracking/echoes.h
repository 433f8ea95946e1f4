// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

namespace gr::bca {

/*!
 * \brief The taps that each transmitter's channel needs.
 *
 * A filter that is the same on all antennas is the transmitter's own affair, as long as its model
 * bears it. If that is all there is, every channel gets one tap.
 */
std::vector<lag_range> find_echoes(const estimate& state,
                                   const window& samples,
                                   const std::vector<cleaned_signal>& references,
                                   const tracking_settings& settings);

} // namespace gr::bca
