// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca {

//! Evenly spaced measurements as a straight line, a random walk about it, and white noise.
struct smoothed_track {
    Eigen::ArrayXd values; //!< without the noise
    double mean = 0;
    double slope = 0;     //!< from one to the next
    bool wanders = false; //!< the walk is there beyond chance
};

//! Kalman's smoother, with the walk's variance that is most likely.
smoothed_track smooth(const Eigen::ArrayXd& measured);

} // namespace gr::bca
