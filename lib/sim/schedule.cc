// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/schedule.h"

#include <algorithm>

namespace gr::bca::sim {

schedule::schedule(const scene& description, int index)
    : d_listed(description.transmitters[index].on_air),
      d_bursts(description.transmitters[index].bursts),
      d_slots(description.seed,
              purpose::SLOTS,
              d_bursts.group > 0 ? std::uint64_t{ max_transmitters } + d_bursts.group : index),
      d_timing(description.seed, purpose::TIMING, index)
{
    if (d_listed.empty())
        d_listed.emplace_back();
    d_current = next();
}

bool schedule::advance_to(std::uint64_t position)
{
    const bool ended = position >= d_current.end;
    while (position >= d_current.end)
        d_current = next();
    return ended;
}

interval schedule::next_listed()
{
    return d_next < d_listed.size() ? d_listed[d_next++] : interval{ forever, forever };
}

interval schedule::next_burst()
{
    std::uint64_t start = 0;
    if (d_bursts.slot > 0) {
        while (d_slots.uniform() >= d_bursts.load)
            ++d_next;
        const double jitter = d_timing.uniform() * (d_bursts.jitter + 1);
        start = d_next++ * d_bursts.slot + static_cast<std::uint64_t>(jitter);
    } else {
        const double mean_gap = d_bursts.length * (1 / d_bursts.load - 1);
        start = d_current.end + static_cast<std::uint64_t>(mean_gap * d_timing.exponential());
    }
    return { start, start + d_bursts.length };
}

std::vector<transmission> transmissions(const scene& description, std::uint64_t length)
{
    validate(description);
    std::vector<transmission> all;
    for (int index = 0; index < static_cast<int>(description.transmitters.size()); ++index) {
        schedule times(description, index);
        while (times.current().start < length) {
            const interval time = times.current();
            all.push_back({ index, { time.start, std::min(time.end, length) } });
            if (time.end >= length)
                break;
            times.advance_to(time.end);
        }
    }
    std::stable_sort(all.begin(), all.end(),
                     [](const auto& a, const auto& b) { return a.time.start < b.time.start; });
    return all;
}

} // namespace gr::bca::sim
