// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Finds transmitters one after another in what cancelling the others leaves.

#include "receiver/joint_detector.h"
#include "tracking/estimate.h"

namespace gr::bca {

//! Sharpens the users' models and channels, adds others up to `expected_transmitters`, and drops
//! those that are none.
void search_users(joint_detector& detector, const tracking_settings& settings);

} // namespace gr::bca
