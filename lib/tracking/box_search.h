// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Bounded component analysis of centred, whitened signals whose missing samples are zero.

#include "tracking/estimate.h"

namespace gr::bca {

struct box_solution {
    matrix weights;
    column_vector centres; //!< of the outputs' boxes
    Eigen::ArrayXd alphas; //!< for each rail
    double objective_value;
};

//! From scratch: a smooth range leads to the maximum, and the alpha-range takes the last steps.
box_solution search_box(const waveforms& whitened, const tracking_settings& settings);

//! The paper's iteration alone. `start` may be empty.
box_solution
iterate_box(const waveforms& whitened, const matrix& start, const tracking_settings& settings);

} // namespace gr::bca
