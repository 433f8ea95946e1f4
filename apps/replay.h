// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/capture_source_impl.h"
#include "input.h"

#include <gnuradio/top_block.h>

namespace gr::bca::cli {

//! Joins all ports of each block to the next. Null blocks are passed over.
void connect_in_turn(gr::top_block& graph, std::vector<gr::block_sptr> chain);

//! How each of gr_bca's flowgraphs starts: the capture source, and the aligner after it.
template <typename Sample>
class replay
{
public:
    //! `padding` zeros follow the capture, to push its end through a block that lags.
    replay(const input& from, std::size_t padding);

    //! A flowgraph of these blocks, to be continued from antennas().
    gr::top_block_sptr start_graph() const;
    gr::block_sptr antennas() const;

    //! Until the capture ends or the user interrupts, with a line of progress.
    void run(gr::top_block& graph, const char* label = "") const;
    //! Of the first block that failed; empty if none did.
    std::string error() const;

private:
    std::shared_ptr<capture_source_impl<Sample>> d_source;
    aligner_cc::sptr d_aligner;
    std::shared_ptr<std::vector<std::string>> d_shifts;
};

} // namespace gr::bca::cli
