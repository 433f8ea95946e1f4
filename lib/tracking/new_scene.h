// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Chooses the samples on which a scene is acquired.

#include "tracking/adapter.h"
#include "tracking/segmenter.h"

namespace gr::bca {

//! No transmitters, and the DC of `before` unless these samples clearly have another.
estimate
empty_scene(const estimate& before, const window& samples, const tracking_settings& settings);

//! Packets can pass for motion or speech. But then their longest stretch alone is clear.
bool holds_packets(const window& samples, const tracking_settings& settings);

struct new_scene {
    adaptation found;
    segment part;
    //! Samples before it were too few to acquire, and get a filter that may not suit them.
    instant start;
};

/*!
 * \brief Acquires the scene with which `ahead` begins.
 *
 * \param part where it seems to end
 * \param follows_a_change whether the first samples may still belong to another scene
 */
new_scene acquire_scene(const estimate& empty,
                        const std::vector<transmitter>& known,
                        const window& ahead,
                        segment part,
                        bool follows_a_change,
                        const tracking_settings& settings);

//! Whether what cut the scene short may have been motion, or a signal's own changes of power.
bool may_go_on(const new_scene& scene, const std::vector<transmitter>& known, const window& ahead);

//! The same scene on a longer window, if that explains the samples better.
std::optional<new_scene> extend_scene(const new_scene& scene,
                                      const estimate& empty,
                                      const std::vector<transmitter>& known,
                                      const window& ahead,
                                      const tracking_settings& settings);

} // namespace gr::bca
