// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// What the references leave: the antennas' own noise, and signals that have no model.

#include "estimation/subspace.h"
#include "tracking/channel_fit.h"

namespace gr::bca {

//! The residual's autocovariance up to `reach`, or at lag 0 alone if it is as good as white.
std::vector<matrix> measure_noise(const waveforms& residual, double count, int reach);

/*!
 * \brief The directions of the estimate's noise, in units of what is expected in each.
 *
 * Expected are each antenna's own noise, however strong, and what the models cannot know of their
 * signals. The rank counts the directions that hold more.
 */
subspace unexplained_directions(const estimate& state, double samples);

//! The same directions where the antennas' noise is taken to be equal, unless spare ones show that
//! it is not. Their levels may mislead, but a signal's own direction comes out truer.
subspace strongest_directions(const estimate& state, double samples);

//! The first of these for beams that null every transmitter that has a model.
subspace directions_beside_models(const estimate& state, double samples);

//! Whether reliable models leave every other direction at the level of the noise. To be `thorough`,
//! there must be two such directions to compare, and they must be white in time too.
bool leaves_white_noise(const channel_fit& fit, bool thorough);

//! Each antenna's own noise power, where some direction is known to hold nothing else; or empty.
Eigen::VectorXd receiver_noise(const channel_fit& fit, double time);
//! Whether spare antennas show it to be the same on all.
bool has_equal_noise(const channel_fit& fit);

} // namespace gr::bca
