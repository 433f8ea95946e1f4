// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator.h>

#include <cstdint>
#include <vector>

namespace gr::bca {

/*!
 * Finds where each port's bursts start and end, for GNU Radio's Tagged File Sink and Tags To PDU.
 *
 * Both keep the sample with the start tag and leave out the one with the end tag, and Tags To PDU
 * misses a start on the sample of an end. So a burst's end goes on the idle sample after it or,
 * where none follows, on its own last sample.
 */
class burst_marker
{
public:
    struct edge {
        int port;
        std::uint64_t offset;
        bool start;
    };

    explicit burst_marker(int num_ports) : d_open(num_ports) {}

    //! The edges that the block at `offset` brings. Some may lie on the sample before it.
    const std::vector<edge>& observe(const block_report& report, std::uint64_t offset);
    //! Ends the open bursts, for a stream of `length` samples.
    const std::vector<edge>& finish(std::uint64_t length);

private:
    std::vector<bool> d_open;
    std::vector<edge> d_edges;
};

} // namespace gr::bca
