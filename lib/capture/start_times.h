// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/recording.h"

namespace gr::bca::capture {

/*!
 * Drops what each channel holds from before the latest start that any of them states. Throws
 * file_error if they follow each other in time.
 */
void align_start_times(recording& whole, std::optional<double> sample_rate);

} // namespace gr::bca::capture
