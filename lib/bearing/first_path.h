// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearing/geometry.h"
#include "bearing/paths.h"

namespace gr::bca::bearing {

/*!
 * \brief The bearing of the path that arrives first, from 0 up to 360.
 *
 * MUSIC finds the plane waves among the paths, and a beam on each tells its delay. There is no
 * bearing if the first path is no plane wave, or if two directions fit it. A line of antennas
 * cannot tell its sides apart, and gives the bearing on the left of its axis.
 */
std::optional<double> first_path(const paths& heard, const geometry& array, double frequency);

} // namespace gr::bca::bearing
