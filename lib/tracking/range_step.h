// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/bounded.h"
#include "tracking/estimate.h"

namespace gr::bca {

/*!
 * \brief One step of the objective with the alpha-range.
 *
 * The subgradient is scaled by the range's curvature, which makes it a measurement of the leaks,
 * and then by Kalman's gain for that measurement against what the channels' memory knows. Its
 * members are only workspace, so that a steady block allocates nothing.
 */
class range_step
{
public:
    //! Corrects the estimate by its outputs on these samples. Returns the objective's value.
    double take(estimate& state, const window& samples, const tracking_settings& settings);

private:
    double measure_box(const estimate& state, const tracking_settings& settings);
    void find_leaks(const estimate& state);
    void correct(estimate& state);

    waveforms d_outputs;
    std::vector<int> d_bounded; //!< the outputs that have a box
    std::vector<range_gradient> d_boxes;
    Eigen::ArrayXd d_ranges;
    Eigen::ArrayXd d_weights;
    matrix d_covariance;
    matrix d_factor;
    matrix d_slopes;
    matrix d_leaks; //!< entry (i, j): how much of output j to take out of output i
    matrix d_weights_change;
    matrix d_offsets_change;
};

//! The alpha that a transmitter's range is measured with.
double alpha_of(const transmitter& source, const tracking_settings& settings);

} // namespace gr::bca
