// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// An AM station's carrier shows its channel at every moment, also where no antenna is spare.

#include "tracking/channel_fit.h"

namespace gr::bca {

//! If the residual's carriers move, takes that out of it and into the estimate's noise motion.
void hold_carriers_still(channel_fit& fit,
                         const std::vector<double>& frequencies,
                         const window& samples);

//! The AM stations in the residual, if they move and are all that it holds; or else 0.
int count_moving_carriers(const channel_fit& fit, const window& samples);

} // namespace gr::bca
