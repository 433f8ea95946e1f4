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
    //! Its first samples were too few to acquire, and get a filter that may not suit them.
    bool has_skipped;
};

/*!
 * \brief Acquires the scene with which `ahead` begins.
 *
 * \param part where it seems to end. The result ends later if that explains the samples better.
 * \param follows_a_change whether the first samples may still belong to another scene
 */
new_scene acquire_scene(const estimate& empty,
                        const std::vector<transmitter>& known,
                        const window& ahead,
                        segment part,
                        bool follows_a_change,
                        const tracking_settings& settings);

} // namespace gr::bca
