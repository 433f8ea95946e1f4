// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/signal_model.h"

#include <array>

namespace gr::bca {

//! The alpha-range of an output's two rails, and its subgradient by each sample.
struct range_gradient {
    std::array<double, 2> ranges;
    //! The mean derivative of the subgradient on each rail, less one standard error.
    std::array<double, 2> curvatures;
    waveform subgradient;  //!< times the number of samples
    Eigen::ArrayX2f rails; //!< workspace
};

//! It allocates only if `result` was last used for another length.
void measure_ranges(const waveform_view& z, double alpha, range_gradient& result);

//! The alpha whose faces say most about the leaks into this output.
double best_alpha(const waveform_view& z);

//! Any signal that fills a box, whether or not it depends on the others.
model_ptr bounded();

} // namespace gr::bca
