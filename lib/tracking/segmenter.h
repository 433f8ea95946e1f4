// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Finds where the scene changes.

#include "tracking/estimate.h"

#include <optional>

namespace gr::bca {

//! In samples. Fewer say next to nothing about a transmitter that is not known yet.
inline constexpr Index shortest_scene = 24;

//! In samples. Unless a model knows better: what two signals at five samples a symbol give.
inline constexpr double default_correlation_length = 12;

//! The end of one scene.
struct segment {
    instant end;       //!< the scene surely lasts until here
    instant next;      //!< and the next has surely begun here
    instant block_end; //!< doubtful samples go with the scene that has more in it

    static segment until(instant time) { return { time, time, time }; }
};

//! Without the first or last samples, where a scene too short to show may hide.
window without_edges(const window& samples, bool first, bool last);

//! By the antennas' covariance.
segment find_segment(const estimate& state, const window& samples);
window longest_segment(const estimate& state, const window& samples);

//! By the models, which see changes that the covariance hardly shows: where some output of a still
//! estimate ceases, all at once and not before `fresh`, to fit its own.
std::optional<segment> find_break(const estimate& state, const window& samples, instant fresh);

} // namespace gr::bca
