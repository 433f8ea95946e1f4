// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"
#include "estimation/source_model.h"
#include "support/recording.h"

#include <gtest/gtest.h>

namespace gr::bca::test {

using sim::modulation;

inline constexpr int block_length = 2048;

double decibels(double ratio);

//! The norm of the difference over that of `expected`.
double relative_error(const matrix& found, const matrix& expected);

//! The mean of a b^H over the columns.
matrix mean_product(const matrix& a, const matrix& b);
//! [1; y] for each sample.
matrix led_by_one(const streams& antennas);
matrix moments_of(const streams& antennas);

//! Independent unit Gaussians.
streams noise(int antennas, int length, unsigned seed);
//! A block of QPSK transmitters through a Rayleigh channel.
recording qpsk_mixture(int antennas, int transmitters, double snr_db, unsigned seed = 1);
//! `antennas` must outlive the result.
observation observe(const streams& antennas, bool remove_dc = true);

//! One signal, in the form that source models read.
class output
{
public:
    explicit output(const matrix& row);

    kernels::signal signal() const { return d_block.samples.row(0); }
    block_shape shape() const { return { d_block.length(), d_block.count }; }
    kernels::mutable_signal scratch() { return d_scratch.samples.mutable_row(0); }
    //! What the last read left over.
    matrix residual() const { return d_scratch.to_matrix(); }

    template <typename Model>
    model_reading read(Model& model)
    {
        return model.read(signal(), shape(), scratch());
    }

private:
    sample_block d_block;
    sample_block d_scratch;
};

//! A transmitter of unit power in white noise, as a row.
matrix received(const sim::transmitter& source,
                double snr_db,
                int length = block_length,
                unsigned seed = 1);

} // namespace gr::bca::test
