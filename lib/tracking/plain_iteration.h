// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Filters that do not come from the channels: the paper's, and one that the user holds.

#include "tracking/adapter.h"

namespace gr::bca {

//! The filter as it is, with the models and the channels that its outputs show.
adaptation assess(const estimate& state, const window& samples, const tracking_settings& settings);

struct plain_result {
    adaptation assessed;
    double objective_value = 0;
};

//! The paper's complex iteration on one window, from the last filter if that has the right size.
plain_result
iterate_plainly(const estimate& before, const window& samples, const tracking_settings& settings);

} // namespace gr::bca
