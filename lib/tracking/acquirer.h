// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Explains what the present estimate does not: new transmitters, and their models.

#include "tracking/adapter.h"

namespace gr::bca {

/*!
 * \brief An estimate for a window, after a change of the scene.
 *
 * \param before gives the DC
 * \param known transmitters that may be in it. One that is found keeps its id and its phase; the
 *        others get id 0.
 */
adaptation acquire(const estimate& before,
                   const std::vector<transmitter>& known,
                   const window& samples,
                   const tracking_settings& settings);

//! The estimate with sharper models, other taps or more transmitters, where a window shows them.
adaptation
reclassify(const estimate& state, const window& samples, const tracking_settings& settings);

} // namespace gr::bca
