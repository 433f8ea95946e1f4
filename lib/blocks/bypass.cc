// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/bypass.h"

#include <gnuradio/block_detail.h>

#include <algorithm>
#include <set>

namespace gr::bca {
namespace {

using block_set = std::set<const gr::block*>;

//! Adds all that feeds the block. It does not look behind blocks that are in the set already.
void add_upstream(const gr::block& block, block_set& found)
{
    const auto detail = block.detail();
    for (int k = 0; k < detail->ninputs(); ++k)
        if (const auto writer = detail->input(k)->buffer()->link();
            found.insert(writer.get()).second)
            add_upstream(*writer, found);
}

void add_downstream(const gr::block& block, block_set& found)
{
    const auto detail = block.detail();
    for (int k = 0; k < detail->noutputs(); ++k)
        for (std::size_t n = 0; n < detail->output(k)->nreaders(); ++n)
            if (const auto reader = detail->output(k)->reader(n)->link();
                found.insert(reader.get()).second)
                add_downstream(*reader, found);
}

} // namespace

bool is_bypassed(const gr::block& block)
{
    block_set upstream;
    block_set downstream;
    block_set beside{ &block };
    add_upstream(block, upstream);
    add_downstream(block, downstream);
    for (const gr::block* later : downstream)
        add_upstream(*later, beside);
    return std::any_of(upstream.begin(), upstream.end(),
                       [&](const gr::block* earlier) { return beside.count(earlier) > 0; });
}

} // namespace gr::bca
