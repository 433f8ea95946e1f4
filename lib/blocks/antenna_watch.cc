// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/antenna_watch.h"

#include <algorithm>

namespace gr::bca {
namespace {

// What the test for swapped I and Q needs, on the largest array too.
constexpr std::size_t shortest_stretch = 2048;
constexpr std::size_t samples_an_antenna = 64;
// Most faults are there from the start, so the looks grow rarer, down to a sample in a thousand.
constexpr std::size_t shortest_interval = 1 << 13;
constexpr std::size_t longest_interval = 1 << 21;
constexpr std::size_t interval_growth = 4;

} // namespace

antenna_watch::antenna_watch(int antennas)
    : d_stretch_length(std::max(shortest_stretch, samples_an_antenna * antennas)),
      d_interval(shortest_interval), d_stretch(antennas), d_last(antennas)
{
}

std::vector<std::string> antenna_watch::observe(const std::vector<const survey::sample*>& inputs,
                                                std::size_t length)
{
    std::vector<std::string> sentences;
    while (d_to_skip < length) {
        const std::size_t count =
            std::min(length - d_to_skip, d_stretch_length - d_stretch.front().size());
        for (std::size_t a = 0; a < inputs.size(); ++a)
            d_stretch[a].insert(d_stretch[a].end(), inputs[a] + d_to_skip,
                                inputs[a] + d_to_skip + count);
        d_to_skip += count;
        if (d_stretch.front().size() == d_stretch_length) {
            const auto found = judge();
            sentences.insert(sentences.end(), found.begin(), found.end());
        }
    }
    d_to_skip -= length;
    return sentences;
}

// A dropout or a slow start is no broken antenna, so a fault must show in two looks in a row.
std::vector<std::string> antenna_watch::judge()
{
    const auto faults = survey::find_antenna_faults(d_stretch);
    std::vector<std::string> sentences;
    bool to_confirm = false;
    for (int a = 0; a < static_cast<int>(faults.size()); ++a) {
        d_stretch[a].clear();
        if (faults[a].kind == survey::antenna_fault::NONE || d_named.count({ a, faults[a].kind }))
            continue;
        if (faults[a] == d_last[a]) {
            d_named.emplace(a, faults[a].kind);
            sentences.push_back(survey::describe(faults[a], a));
        } else {
            to_confirm = true;
        }
    }
    d_last = faults;
    d_to_skip += to_confirm ? shortest_interval : d_interval;
    d_interval = std::min(interval_growth * d_interval, longest_interval);
    return sentences;
}

} // namespace gr::bca
