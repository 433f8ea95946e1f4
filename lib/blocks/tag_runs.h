// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/tags.h>

#include <algorithm>
#include <vector>

namespace gr::bca {

/*!
 * Cuts `length` samples from the offset `first` into runs that have tags at their start alone, and
 * calls visit(start, end, tags) for each, with start and end counted from `first`.
 */
template <typename Visitor>
void for_each_run(std::vector<tag_t>& tags, std::uint64_t first, int length, Visitor visit)
{
    std::stable_sort(tags.begin(), tags.end(), tag_t::offset_compare);
    auto next = tags.begin();
    for (int start = 0; start < length;) {
        const auto after = std::find_if(
            next, tags.end(), [&](const tag_t& tag) { return tag.offset > first + start; });
        const int end = after == tags.end() ? length : static_cast<int>(after->offset - first);
        visit(start, end, std::vector<tag_t>(next, after));
        next = after;
        start = end;
    }
}

} // namespace gr::bca
