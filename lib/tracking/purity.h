// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Signs that an output holds more than one transmitter. `signal` is the share of its power that
// is not noise, and `count` the samples in the block.

#include "tracking/ensemble.h"

namespace gr::bca {

//! Whether the output's own distribution is one that a single transmitter can have.
bool could_be_single(const track& source, double signal, double count);

//! Whether it is also one that the sum of two can have, as that of pulse-shaped dense QAM is.
bool could_be_sum(const track& source, double signal);

/*!
 * Whether the output hints at a transmitter that no track carries.
 *
 * With more transmitters than antennas, the one left over ties the outputs together, spoils their
 * band edges, or makes one of them look like a plainer signal in noise that its spectrum does not
 * show.
 */
bool hints_at_crowd(const track& source, double signal, double count);

} // namespace gr::bca
