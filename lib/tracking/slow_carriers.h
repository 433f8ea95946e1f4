// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/channel_fit.h"

namespace gr::bca {

//! A carrier near the centre passes for DC. Takes such carriers back out of the estimate's DC.
void release_carriers(channel_fit& fit, double time);

} // namespace gr::bca
