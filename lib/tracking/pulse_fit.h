// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/adapter.h"

#include <optional>

namespace gr::bca {

//! Echoes hide a pulse's shape and its centre, and taps make up for a wrong one. The right one
//! needs the fewest. Returns the reference
//! with a better pulse, if there is one.
std::optional<cleaned_signal> refit_pulse(const adaptation& present, int k);

} // namespace gr::bca
