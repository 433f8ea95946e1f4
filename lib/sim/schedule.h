// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/random.h"

#include <gnuradio/bca/scene.h>

namespace gr::bca::sim {

//! Walks through the times at which one transmitter is on the air.
class schedule
{
public:
    schedule(const scene& description, int index);

    //! The transmission in progress or else the next; it starts at `forever` if there is none.
    const interval& current() const { return d_current; }
    //! Moves on to this sample, and tells whether it left a transmission behind.
    bool advance_to(std::uint64_t position);
    bool is_on(std::uint64_t position) const { return position >= d_current.start; }
    std::uint64_t next_edge(std::uint64_t position) const
    {
        return is_on(position) ? d_current.end : d_current.start;
    }

private:
    interval next_listed();
    interval next_burst();
    interval next() { return d_bursts.length > 0 ? next_burst() : next_listed(); }

    std::vector<interval> d_listed;
    burst_traffic d_bursts;
    random_stream d_slots;
    random_stream d_timing;
    std::uint64_t d_next = 0; // the index of an interval or a slot
    interval d_current{ 0, 0 };
};

} // namespace gr::bca::sim
