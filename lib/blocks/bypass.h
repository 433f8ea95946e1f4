// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>

namespace gr::bca {

/*!
 * Whether some stream leaves the flowgraph upstream of the block and rejoins it downstream. The
 * flowgraph then hangs if the block holds back or drops more samples than a buffer takes.
 * Call it from start() on, when the buffers are connected.
 */
bool is_bypassed(const gr::block& block);

} // namespace gr::bca
