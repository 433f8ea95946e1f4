// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/source_model.h"

#include <unsupported/Eigen/FFT>

#include <vector>

namespace gr::bca {

//! Finds the model that says most about the interference in an output of about unit power.
class model_chooser
{
public:
    //! Only an output at one sample a symbol (`white`) is tried against constellations.
    source_model choose(
        kernels::signal z, block_shape block, bool white, source_model present, bool clips = false);

private:
    enum scratch_row { residual_row, fourth_power_row, scratch_rows };

    struct carrier {
        double phase;
        double frequency;
    };

    template <typename Model>
    model_reading read(Model& model)
    {
        return model.read(d_output, d_block, d_scratch.mutable_row(residual_row));
    }

    void seek_grid();
    carrier fourth_power_carrier(double frequency);
    double fourth_power_line();
    void try_grids(carrier start, int soft_steps);
    void try_grid(grid_model model, int soft_steps);
    void try_rings();
    bool fills(const grid_model& model) const;
    void offer(source_model model);

    kernels::signal d_output{};
    block_shape d_block{};
    source_model d_best;
    model_reading d_best_reading;
    kernels::planar d_scratch;
    Eigen::FFT<float> d_fft;
    std::vector<std::complex<float>> d_sequence;
    std::vector<std::complex<float>> d_spectrum;
};

} // namespace gr::bca
