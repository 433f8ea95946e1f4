// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// BPSK has one rail. With its own echo in quadrature it fills a box, as offset QPSK does.

#include "tracking/adapter.h"

#include <optional>

namespace gr::bca {

//! If this output is BPSK with such an echo, the reference of the BPSK alone.
std::optional<cleaned_signal>
find_single_rail(const adaptation& present, int index, const tracking_settings& settings);

} // namespace gr::bca
