// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Finds a radio's faults, and has the conditioner undo them. `state`'s DC follows the correction.

#include "tracking/conditioner.h"

namespace gr::bca {

//! The faults that show before any transmitter is known.
void correct_radio(conditioner& front, history& past, const window& samples, estimate& state);

//! Those that show once the transmitters are cancelled. Returns whether the history has changed.
bool correct_radio(conditioner& front, history& past, const adaptation& result, estimate& state);

} // namespace gr::bca
