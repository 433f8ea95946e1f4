// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/moments.h"
#include "estimation/noise_subspace.h"
#include "estimation/source_model.h"

#include <array>
#include <cstdint>
#include <vector>

namespace gr::bca {

//! One transmitter, with or without a port. Leaks and errors are shares of its output's power.
struct track {
    // Renewed at each review.
    source_model model;
    std::array<double, 2> alpha{}; //!< for each rail
    bool evident = false;          //!< clearly not Gaussian, so that it can steer its own row
    bool white = true;             //!< at one sample a symbol
    double colour = 1;             //!< samples for each independent one
    double step_colour = 1;        //!< the same for its steps
    double kurtosis = 0;           //!< the mean over the last reviews
    double kurtosis_count = 0;     //!< independent samples in that mean
    complex corners;         //!< the mean of z^4, likewise: negative for QAM that stands upright
    double entanglement = 0; //!< the leak that shows in its envelope's ties with the others'

    double incoherence = 0; //!< of its band edges
    double echo = 0; //!< the share of its power that other outputs, or its own, repeat at a lag
    int echo_reach = 0;
    bool copy = false; //!< a better track carries the same transmitter at another delay

    //! The variance of its own row's leak from each other direction: small is a long memory.
    double error = 1;
    //! The mean square by which its centre moves beyond chance: a lopsided source says little of
    //! DC.
    double wander = 0;

    // Renewed in each block.
    model_reading reading;
    bca::cumulants cumulants;   //!< the mean of the readings'
    double cumulant_count = 0;  //!< independent samples in that mean
    double power = 1;           //!< over the memory
    double leak = 0;            //!< expected from the errors of all rows
    bool correlated = false;    //!< with another output, beyond chance
    bool spare_is_noise = true; //!< false: its row needs a direction that was taken for noise
    double floor = 1;           //!< the noise under its spectrum
    double noise = 1;           //!< as far as it is known
    double disturbance = unknown_disturbance; //!< 1 / SINR
    bool locked = false;
};

//! Everything that the separator has learnt. Rows and moments are as in moments.h.
struct ensemble {
    std::vector<track> tracks;
    matrix own_rows; //!< what each track has learnt from its own output
    matrix rows;     //!< the same, fused with what the covariance says: the separator
    matrix trend;    //!< the running mean of the steps, whitened

    matrix moments;        //!< over the memory
    double remembered = 0; //!< samples in `moments`
    bca::whitener whitener;
    int rank = 0; //!< directions with a signal: one for each track, and with taps each delay
    noise_subspace noise;
    double spare_level = 0; //!< the strongest of the other levels, when the tracks were found

    std::int64_t blocks_followed = 0; //!< since the tracks were found
    std::int64_t suspect_until = 0;   //!< the block from which hints of a crowd no longer count
    double objective_value = 0;

    int size() const { return static_cast<int>(tracks.size()); }

    //! Multiplies an output by `factor`.
    void scale(int index, complex factor)
    {
        own_rows.row(index) *= factor;
        rows.row(index) *= factor;
        trend.row(index) *= factor;
        tracks[index].model.scale(factor);
        const complex double_turn = factor * factor / std::norm(factor);
        tracks[index].corners *= double_turn * double_turn;
        tracks[index].power *= std::norm(factor);
    }
};

} // namespace gr::bca
