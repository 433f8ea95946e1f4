// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

#include <algorithm>

namespace gr::bca {

//! When to search for transmitters to cancel: soon after a change, and ever more seldom without.
class cancel_schedule
{
public:
    //! In samples. A mixture shows no clock in fewer.
    static constexpr Index shortest_wait = 2048;

    bool is_affordable(instant time) const { return time >= d_paid; }
    bool is_due(instant time) const { return time >= d_next && is_affordable(time); }

    void note_change(instant time)
    {
        d_wait = shortest_wait;
        d_next = std::min(d_next, time + shortest_wait);
    }

    //! `length` is 0 if there was no need.
    void note_search(instant time, Index length)
    {
        d_next = time + d_wait;
        d_wait = std::min(2 * d_wait, longest_wait);
        d_paid = std::max(d_paid, time - savings) + price * length;
    }

private:
    static constexpr Index longest_wait = 1 << 22;
    // However often the scene changes, one sample in `price` is searched, after a first few
    // windows.
    static constexpr Index price = 8;
    static constexpr Index savings = price << 17;

    instant d_next = shortest_wait;
    Index d_wait = shortest_wait;
    instant d_paid = -savings;
};

} // namespace gr::bca
