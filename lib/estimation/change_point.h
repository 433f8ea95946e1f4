// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"

namespace gr::bca {

//! The sample at which the array's covariance changes most, if it clearly does; otherwise 0.
std::size_t find_change(const observation& block);

} // namespace gr::bca
