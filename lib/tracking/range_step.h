// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

namespace gr::bca {

struct range_step {
    //! Entry (i, j): how much of output j to take out of output i.
    matrix leaks;
    double objective_value = 0;
};

/*!
 * \brief One step of the objective with the alpha-range, on some outputs of the estimate.
 *
 * The subgradient is scaled by the range's curvature, which makes it a measurement of the leaks,
 * and then by Kalman's gain for that measurement against what the channels' memory knows.
 */
range_step
measure_range_step(const estimate& state, const waveforms& z, const tracking_settings& settings);

//! A correction B of the outputs is a correction H B^-1 of the channels.
void take_step(estimate& state, const range_step& step);

//! The alpha that a transmitter's range is measured with.
double alpha_of(const transmitter& source, const tracking_settings& settings);

} // namespace gr::bca
