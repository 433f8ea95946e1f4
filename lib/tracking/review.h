// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/band_edges.h"
#include "estimation/model_choice.h"
#include "tracking/ensemble.h"

namespace gr::bca {

//! Renews what changes slowly about each track: its model, its alpha and its statistics.
class reviewer
{
public:
    void review(ensemble& state, const kernels::planar& outputs, block_shape block);

    //! Looks for outputs that repeat each other, or themselves, at a lag.
    void seek_echoes(std::vector<track>& tracks, const kernels::planar& outputs, int taps);

    //! Compares the band edges of pulse-shaped outputs.
    void check_band_edges(ensemble& state, const kernels::planar& outputs);

    //! Measures the floor of each track whose SINR will rest on it.
    void measure_floors(ensemble& state, const kernels::planar& outputs);

private:
    void review_model(track& source, kernels::signal z, block_shape block, bool clips);
    void
    review_envelopes(std::vector<track>& tracks, const kernels::planar& outputs, block_shape block);

    model_chooser d_chooser;
    band_edge_meter d_band_edges;
    kernels::planar d_scratch;
    kernels::planar d_envelopes;
    matrix d_products;
    Eigen::VectorXd d_powers;
};

} // namespace gr::bca
