// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

#include <algorithm>

namespace gr::bca {

/*!
 * \brief Bounds the work that is spent in vain, as on a crowd or on fading too fast to follow.
 *
 * It is a token bucket that counts samples and no time, so that results do not depend on the
 * machine.
 */
class work_budget
{
public:
    bool is_spent() const { return d_credit < 0; }

    void note_samples(Index samples) { add(samples); }

    //! One block in eight is adapted to while no output locks.
    void note_adaptation(Index samples, bool locks)
    {
        add(locks ? 0 : -8 * std::clamp(samples, overhead, search / 4));
    }

    //! Packets of 1000 samples are never held up while one search in four finds one.
    void note_acquisition(Index samples, bool locks) { add(locks ? 50 * samples : -search); }

    //! Whether to try a short scene on longer windows. Among packets that keeps failing.
    bool may_extend() const { return d_unextended < 4 || d_unextended % 16 == 0; }
    void note_extension(bool succeeded) { d_unextended = succeeded ? 0 : d_unextended + 1; }

private:
    static constexpr Index search = 16384;
    static constexpr Index depth = 32 * search;
    static constexpr Index overhead = 128; //!< samples that take as long as an adaptation to none

    void add(Index samples) { d_credit = std::clamp(d_credit + samples, -2 * search, depth); }

    Index d_credit = depth;
    std::int64_t d_unextended = 0; //!< short scenes in a row
};

} // namespace gr::bca
