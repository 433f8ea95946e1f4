// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/whole_blocks.h"

#include <gnuradio/block_detail.h>

#include <algorithm>
#include <limits>

namespace gr::bca {

int next_block_length(const gr::block& block)
{
    const auto detail = block.detail();
    int length = block.output_multiple();
    for (int i = 0; i < detail->ninputs(); ++i) {
        const auto reader = detail->input(i);
        const gr::thread::scoped_lock lock(*reader->mutex());
        if (reader->done())
            length = std::min(length, reader->items_available());
    }
    return length;
}

void make_room_for_whole_blocks(gr::block& block, gr::logger& log)
{
    const int length = block.output_multiple();

    // Without a limit of its own a block gets the top block's, which it cannot see.
    if (!block.is_set_max_noutput_items())
        block.set_max_noutput_items(std::numeric_limits<int>::max());
    if (block.max_noutput_items() < length) {
        log.warn("raised max_noutput_items from {:d} to the block length, {:d}",
                 block.max_noutput_items(), length);
        block.set_max_noutput_items(length);
    }

    // The scheduler fills at most half a buffer in one call.
    const long least_buffer = 2L * length;
    bool raised = false;
    for (int k = 0; k < block.output_signature()->max_streams(); ++k) {
        const long limit = block.max_output_buffer(k);
        if (0 < limit && limit < least_buffer) {
            block.set_max_output_buffer(k, least_buffer);
            raised = true;
        }
    }
    if (raised)
        log.warn("raised the maximum output buffer to two blocks, {:d} samples", least_buffer);
}

} // namespace gr::bca
