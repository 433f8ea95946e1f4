// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/tags.h>

#include <map>
#include <optional>

namespace gr::bca {

//! One port's tags, waiting for their samples to leave a block that holds samples back.
class tag_queue
{
public:
    //! Tags at one position keep the order in which they came.
    void add(std::uint64_t position, tag_t tag)
    {
        tag.offset = position;
        d_tags.emplace(position, std::move(tag));
    }

    //! Removes and returns the earliest tag, with its position as offset, if that is before `end`.
    std::optional<tag_t> take_before(std::uint64_t end)
    {
        if (d_tags.empty() || d_tags.begin()->first >= end)
            return std::nullopt;
        return d_tags.extract(d_tags.begin()).mapped();
    }

private:
    std::multimap<std::uint64_t, tag_t> d_tags;
};

} // namespace gr::bca
