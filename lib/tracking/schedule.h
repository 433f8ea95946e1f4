// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/rating.h"

namespace gr::bca {

//! In samples. Dense QAM through echoes shows in a window this long.
inline constexpr Index full_window = 8192;
//! Beyond it no estimate gains 0.05 dB.
inline constexpr Index longest_window = 32768;
//! Shorter blocks borrow from the past.
inline constexpr Index still_window = 1024;

//! Over which samples the estimate is adapted and reclassified, and how often.
class schedule
{
public:
    //! No window reaches back beyond this.
    instant scene_start() const { return d_scene_start; }
    //! The end of the last window.
    instant adapted() const { return d_adapted; }
    //! Samples over which a moving channel is a polynomial.
    Index moving_window() const { return d_moving_window; }
    //! How many of those that are left before the next adaptation.
    Index hop(Index left) const;
    //! Whether a moving channel is predicted well enough for safe decisions.
    bool predicts_well() const { return d_predicts_well; }
    bool reclassification_is_due(instant time) const { return time >= d_next_reclassification; }
    bool adaptation_is_due(instant time) const { return time > d_next_adaptation; }

    //! Whether a full window has been reclassified, and the models fit as well as they did then.
    bool fits_as_classified(const estimate& state) const;

    //! Where the window for an adaptation to the samples from `fresh` to `end` begins.
    instant window_start(const estimate& state, instant fresh, instant end) const;

    void forget_before(instant time) { d_scene_start = d_acquired = d_still_since = time; }
    void reclassify_at(instant time) { d_next_reclassification = time; }

    void note_acquisition(const adaptation& result, Index block_length);
    void note_resumption(const adaptation& result);
    void note_reclassification(const adaptation& result);
    void note_adaptation(const adaptation& result, bool same_transmitters);

    //! Whether the next blocks can do without an adaptation. If so, sets the time of the next.
    bool plan_steady_state(const estimate& state, const std::vector<rating>& ratings);

    //! Whether to try a fresh start: now and then, while no output is good.
    bool restart_is_due(const std::vector<rating>& ratings, instant time);

private:
    instant d_scene_start = 0;
    instant d_acquired = 0; //!< since when all transmitters are known
    instant d_adapted = 0;
    instant d_classified = 0;
    instant d_still_since = 0; //!< when a channel's memory was last cut
    instant d_next_adaptation = 0;
    instant d_next_reclassification = 0;
    instant d_poor_since = 0;
    instant d_next_restart = 0;
    Index d_moving_window = 0;
    bool d_predicts_well = false;
    double d_memory = 0;
    double d_classified_misfit = 0; //!< summed in nats
};

} // namespace gr::bca
