// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// How much of the past to keep: of the moments, and of each row.

#include "estimation/observation.h"
#include "tracking/ensemble.h"

namespace gr::bca {

//! Whether a block's moments are further from the remembered ones than chance would put them.
bool moments_have_moved(ensemble& state, const observation& block);

//! Adds a block to the remembered moments, or with `forget` starts again from it.
void remember(ensemble& state, const observation& block, bool forget);

/*!
 * Raises a track's error to what the size of its steps shows, alone or in their trend.
 *
 * A row is updated like a Kalman filter's state, so a larger error is a shorter memory. While the
 * channel stands still the steps are chance, the error falls, and the memory grows by itself.
 * Returns the squared length of the step beyond chance. `moved` is moments_have_moved().
 */
double
watch_steps(ensemble& state, int index, const matrix& steps, double step_variance, bool moved);

//! Adds the reading's cumulants, if it has any, to those of the last blocks.
void remember_cumulants(track& source, double count);

//! The error after a block with this step variance has been taken in.
double error_after(double error, double step_variance);

} // namespace gr::bca
