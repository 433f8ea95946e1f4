// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/channel_fit.h"

namespace gr::bca {

/*!
 * \brief Takes the motion of this many transmitters without a model out of the residual.
 *
 * Their own signals are the references here, which shows how their directions turn but not how they
 * fade. The estimate's `noise_motion` puts the motion back.
 */
void hold_noise_still(channel_fit& fit, int signals, const window& samples);

//! As count_noise_like(), without the directions that only the others' motion fills.
int count_moving_noise_like(const channel_fit& fit, const window& samples, bool remove_dc);

} // namespace gr::bca
