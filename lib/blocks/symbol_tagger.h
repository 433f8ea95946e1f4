// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/receiver.h>
#include <gnuradio/tags.h>

#include <deque>
#include <optional>

namespace gr::bca {

//! Makes the tags of one of the receiver's ports: its own, and those from upstream.
class symbol_tagger
{
public:
    //! In order. The offset counts input samples.
    void add_upstream(const tag_t& tag);
    //! For the port's next block. Offsets count from its first symbol, and are in order.
    std::vector<tag_t> tags_for(const symbol_block& block, const pmt::pmt_t& source);

private:
    //! Whether it is one that the symbols need in their own terms.
    bool note_timing(const tag_t& tag);
    void state_timing(const symbol_block& block, std::uint64_t index, std::vector<tag_t>& tags);

    std::deque<tag_t> d_waiting;
    std::optional<tag_t> d_rate;
    std::optional<tag_t> d_time;
};

} // namespace gr::bca
