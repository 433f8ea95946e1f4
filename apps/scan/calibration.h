// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearing/geometry.h"
#include "scan/search.h"

namespace gr::bca::cli {

//! The receivers' gains in one channel, from a sample of the capture on.
struct receiver_gains {
    std::uint64_t start;
    column_vector values;
};

/*!
 * For each channel, the gains throughout the capture. They come from the last calibration stretch
 * since a retune or else from the next, or from the phases that the capture states, or are all 1.
 * Without an array, the stretches are not read.
 */
std::vector<std::vector<receiver_gains>> calibrate(const input& from,
                                                   const std::vector<channel_plan>& channels,
                                                   const bearing::geometry& array);

} // namespace gr::bca::cli
