// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/reader.h"
#include "frontend/samples.h"

namespace gr::bca::cli {

/*!
 * A few stretches of up to `length` samples, the first at the start and the rest spread evenly up
 * to the first retune, without calibration. A pipe gives one, and can still be read from its start.
 */
std::vector<frontend::stretch> read_stretches(capture::reader& source, std::size_t length);

//! Complex samples from one place, fewer where the capture ends.
frontend::stretch read_stretch(capture::reader& source, std::uint64_t start, std::size_t length);

frontend::stretch joined(const std::vector<frontend::stretch>& stretches);

} // namespace gr::bca::cli
