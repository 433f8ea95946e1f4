// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Transmitters that come and go are mostly known already, with their channels and models.

#include "tracking/adapter.h"

#include <optional>

namespace gr::bca {

//! The estimate for a window in which other transmitters than before are on the air, but all of
//! them known. Nothing if it may hold anything else.
std::optional<adaptation> resume(const estimate& before,
                                 const std::vector<transmitter>& paused,
                                 const window& samples,
                                 const tracking_settings& settings);

} // namespace gr::bca
