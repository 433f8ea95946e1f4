// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

#include <algorithm>

namespace gr::bca {

/*!
 * \brief Bounds all work but that of following transmitters which are locked.
 *
 * It is a token bucket in the units of work_meter, which the samples fill.
 */
class work_budget
{
public:
    //! `live_rate` is as in separator_settings.
    work_budget(int antennas, double live_rate)
        : d_scale(std::max(1, (antennas * antennas + 12) / 25)),
          d_rate(live_rate > 0
                     ? static_cast<std::int64_t>(std::clamp(share_of_a_core / live_rate, 10.0, 1e6))
                     : d_scale * fast_rate),
          d_reward(live_rate > 0 ? 0 : d_scale * slow_rate), d_credit(depth * d_scale)
    {
    }

    bool is_spent() const { return d_credit < 0; }
    //! For one block's searches. What is left of them waits for the next reclassification.
    std::int64_t block_limit(Index samples) const
    {
        return d_scale * (longest_search + 10 * fast_rate * samples);
    }
    //! `found` tells whether a search has won these samples a lock.
    void note_block(Index samples, std::int64_t work, bool found)
    {
        d_credit = std::min(d_credit + (d_rate + (found ? d_reward : 0)) * samples - work,
                            depth * d_scale);
    }

    //! Whether to try a short scene on longer windows. Among packets that keeps failing.
    bool may_extend() const { return d_unextended < 4 || d_unextended % 16 == 0; }
    void note_extension(bool succeeded) { d_unextended = succeeded ? 0 : d_unextended + 1; }

private:
    static constexpr double share_of_a_core = 4e8; //!< two fifths of each second
    //! For each sample: that at the 2 MS/s of a radio, and at the 40 kS/s of one of its channels.
    static constexpr std::int64_t fast_rate = 200;
    static constexpr std::int64_t slow_rate = 10'000;
    //! What three transmitters through echoes take.
    static constexpr std::int64_t longest_search = 20'000'000;
    static constexpr std::int64_t depth = 16 * longest_search;

    std::int64_t d_scale; //!< beyond five antennas, the work grows with their square
    std::int64_t d_rate;
    std::int64_t d_reward;
    std::int64_t d_credit;
    std::int64_t d_unextended = 0; //!< short scenes in a row
};

} // namespace gr::bca
