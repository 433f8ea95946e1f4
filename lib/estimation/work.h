// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A count of this thread's arithmetic. It stands in for a clock, so that results do not depend on
// the machine. The unit is about a nanosecond of the processor in docs/performance.md.

#include <cstdint>

namespace gr::bca {

void count_work(std::int64_t units);

//! Counts the work during its life. Searches give up once the innermost meter has passed its limit.
class work_meter
{
public:
    explicit work_meter(std::int64_t limit);
    work_meter(const work_meter&) = delete;
    work_meter& operator=(const work_meter&) = delete;
    ~work_meter();

    std::int64_t reading() const;

private:
    std::int64_t d_start;
    std::int64_t d_outer_limit;
};

bool is_overworked();

} // namespace gr::bca
