// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearing/geometry.h"

#include <string>

namespace gr::bca::cli {

/*!
 * From circle:RADIUS, line:SPACING or the name of a file of positions. Throws file_error for a bad
 * file, and std::invalid_argument unless the array suits that many antennas and that frequency.
 */
bearing::geometry to_array(const std::string& text, int antennas, double frequency);

} // namespace gr::bca::cli
