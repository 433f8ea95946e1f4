// SPDX-License-Identifier: GPL-3.0-or-later
#include "real/search_schedule.h"

#include <algorithm>

namespace gr::bca::real {
namespace {

//! Of the outputs whose faces prove them to be sources; 0 if there are none.
double worst_bounded(const std::vector<output>& outputs)
{
    double worst = 0;
    for (const output& each : outputs) {
        worst = std::max(worst, each.bounded ? each.inverse_sinr : 0);
    }
    return worst;
}

} // namespace

solution search_schedule::solve(const solver& block, const matrix& warm_rows)
{
    if (warm_rows.size() == 0) {
        d_interval = d_blocks_left = 1;
    }
    solution found = warm_rows.size() == 0 ? block.search() : follow_or_search(block, warm_rows);
    d_locked = count_locked(found.outputs);
    d_non_gaussian = count_non_gaussian(found.outputs);
    d_inverse_sinr = worst_bounded(found.outputs);
    return found;
}

solution search_schedule::follow_or_search(const solver& block, const matrix& warm_rows)
{
    constexpr int longest_interval = 64;
    // Steady tags scatter by about 1 dB, so a fall of 6 dB means that the short steps of following
    // have not caught up with a change.
    constexpr double telling_fall = 4;
    solution followed = block.follow(warm_rows);
    const int locked = count_locked(followed.outputs);
    const int non_gaussian = count_non_gaussian(followed.outputs);
    const bool changed = locked < d_locked || non_gaussian != d_non_gaussian ||
                         worst_bounded(followed.outputs) > telling_fall * d_inverse_sinr;
    if (changed) {
        d_interval = d_blocks_left = 1;
    }
    // Only faces rule out an even mixture of like sources, where following would stay for ever.
    const bool reliable =
        !changed && non_gaussian > 0 &&
        std::all_of(followed.outputs.begin(), followed.outputs.end(),
                    [](const output& each) { return each.bounded || !each.non_gaussian; });
    if (reliable || --d_blocks_left > 0) {
        return followed;
    }
    d_interval = d_blocks_left = std::min(2 * d_interval, longest_interval);
    solution found = block.search();
    return count_locked(found.outputs) >= locked ? found : followed;
}

} // namespace gr::bca::real
