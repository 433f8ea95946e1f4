// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/moments.h"
#include "estimation/survey.h"

namespace gr::bca {

//! The directions that hold no transmitter, and the antennas' noise as measured in them.
class noise_subspace
{
public:
    //! Takes all but the `sources` strongest directions of a survey.
    void reset(const array_survey& survey, int sources);

    //! Follows the covariance by one inverse iteration, and measures the levels in a new block.
    void follow(const whitener& remembered, const matrix& block_moments);

    //! Measures how far the spare directions are from Gaussian.
    void measure_distortion(observation& block, kernels::planar& scratch);

    //! Whether there is a direction in which to measure the noise.
    bool has_spare() const { return d_directions.rows() > d_idle; }

    //! The power of the antennas' noise in an output, given has_spare().
    double output_noise(const matrix& rows, int row) const;

    //! The spare directions, in which a row with white noise on its antennas has no weight.
    auto spare_directions() const { return d_directions.bottomRows(d_directions.rows() - d_idle); }
    double level() const { return d_level; }
    //! From 0 for Gaussian noise to 1. Clipping leaves peaky errors that depend on the signals.
    double distortion() const { return d_distortion; }

private:
    void set_level();

    matrix d_directions;
    Eigen::VectorXd d_levels;
    int d_idle = 0; //!< the first directions are dead or quiet
    double d_level = 0;
    Eigen::VectorXd d_antenna_noise;
    double d_distortion = 0;
    matrix d_covariance;
    matrix d_product;
    matrix d_iterated;
    matrix d_rows;
};

} // namespace gr::bca
