// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// An estimate as users see it: port by port, with zeros for those that are idle.

#include "tracking/ports.h"

namespace gr::bca {

//! As separator::filters(), a row for each port.
matrix port_filters(const estimate& state, const port_map& ports, int taps);

//! The same at each transmitter's centre frequency: ports by antennas.
matrix port_responses(const estimate& state, const port_map& ports);

//! A column for each port.
matrix port_channels(const estimate& state, const port_map& ports, double time);

} // namespace gr::bca
