// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/linear_algebra.h"
#include "tracking/estimate.h"

namespace gr::bca {

//! Draws one transmitter out of some signals and their delays, without knowing any channel.
class blind_equaliser
{
public:
    //! The signals are centred, and zero where they are missing.
    blind_equaliser(const waveforms& signals, int reach, instant start);

    //! The output that passes this transmitter at unit gain and has the least power.
    waveform steer(const transmitter& source) const;

    //! Fits the filter to the model's reference and cleans its output, in turn, starting from z.
    waveform converge(waveform z, model_ptr model, int rounds) const;

    Index parameters() const { return d_delays.size(); }

private:
    waveform filtered(const matrix& weights) const;

    int d_reach;
    instant d_start;
    waveforms d_storage;
    signal_set d_delays;
    Eigen::ArrayXf d_usable;
    cholesky d_covariance;
};

//! The lags to each side that a blind equaliser of so many signals and samples can afford.
int equaliser_reach(Index samples, Index signals, const tracking_settings& settings);

} // namespace gr::bca
