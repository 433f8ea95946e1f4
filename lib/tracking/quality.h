// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/ensemble.h"

namespace gr::bca {

/*!
 * Sets each track's noise, disturbance and lock from a block of `count` samples.
 *
 * A recognised constellation shows noise and interference directly. For other signals they are
 * added up: the noise of the antennas or under the spectrum, and the leak that the rows' errors
 * must cause. That sum is used only while nothing suggests a further transmitter in the outputs.
 */
void rate(ensemble& state, double count);

//! Whether an output with this disturbance counts as one separated transmitter.
bool within_lock(double disturbance, bool was_locked);

} // namespace gr::bca
