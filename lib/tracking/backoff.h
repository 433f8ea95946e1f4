// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::bca {

//! A count of blocks that doubles each time it runs out, up to a limit.
class backoff
{
public:
    explicit backoff(int longest) : d_longest(longest) {}

    void restart() { d_left = d_period = 1; }
    //! Counts a block, and tells whether the wait is over.
    bool tick();
    //! Whether the next tick() will end the wait.
    bool due() const { return d_left <= 1; }

private:
    int d_longest;
    int d_period = 1;
    int d_left = 1;
};

} // namespace gr::bca
