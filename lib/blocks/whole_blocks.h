// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

// Scheduling for a general block that works on output_multiple() samples of all inputs at a time.
namespace gr::bca {

/*!
 * What forecast() should ask of every input: a whole block or, once an input has ended, what it has
 * left, down to 0. Left to itself, the scheduler drops the last partial block.
 */
int next_block_length(const gr::block& block);

//! Raises the limits on buffers and work size under which the scheduler would hang, and logs it.
void make_room_for_whole_blocks(gr::block& block, gr::logger& log);

} // namespace gr::bca
