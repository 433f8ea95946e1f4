// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The explanation of the samples, from which all else is derived:
//
//     y(t) = the sum over the transmitters of h(t) * s(t), plus DC, plus noise.

#include "estimation/running_minimum.h"
#include "models/signal_model.h"
#include "tracking/channel.h"

#include <gnuradio/bca/settings.h>

namespace gr::bca {

//! What the parts need of the user's settings.
struct tracking_settings {
    int expected_transmitters;
    bca::objective objective;
    double alpha;
    bool remove_dc;
    lag_range filter_limits;
    //! Then echoes that all antennas share are equalised too.
    bool symbols_wanted = false;
};

//! What is known of a signal that has no model.
struct noise_like_fit {
    bool varying = false; //!< in power
    int prefix_lag = 0;   //!< 0 without a cyclic prefix
    //! The power of all else in its output, from its prefix, quadrature or ripple; 0 if none tells.
    double unwanted = 0;
    //! The share of the others' power that its last pause showed in its output, through echoes or
    //! motion.
    double leak = 0;
    running_minimum pauses; //!< the power in them, over the filter's gain for white noise
};

struct transmitter {
    int id = 0; //!< 0 until it has been compared with those known before
    bca::channel channel;
    double memory = 0; //!< samples that the channel rests on
    //! Without a model the signal is like noise, and counts toward the noise's covariance.
    model_fit fit;
    noise_like_fit noise_like;
    column_vector autocorrelation; //!< of its reference, from lag 0
    double alpha = 0;              //!< chosen for its range; 0: not yet

    bool is_modelled() const { return fit.model != nullptr; }
    complex autocorrelation_at(int lag) const;
    //! The mean of y(n) conj(s(n - lag)), given the channel's taps: a column for each lag from
    //! this.
    matrix response(const matrix& taps, int lag, int count = 1) const;
    //! Its part of the antennas' covariance.
    matrix covariance(double time) const;
    //! How the antennas hear it in step with its output.
    column_vector signature(double time) const;
    //! The same with a row for each lag of its channel.
    matrix responses(double time) const;
};

//! z(n) = the sum over the lags of weights(lag) y(n - lag), plus the offsets.
struct filter {
    lag_range lags;
    matrix weights; //!< a row for each transmitter; the antennas at the first lag come first
    column_vector offsets;
    double time = 0; //!< for which it was designed

    filter row(int index) const { return { lags, weights.row(index), offsets.row(index), time }; }
};

//! What the outputs without a model hear of each other, through echoes or motion.
struct crosstalk {
    //! Outputs by outputs for each lag, side by side. No terms if there is none.
    channel paths;
    //! For each output, the power that the errors of the paths are expected to leave.
    Eigen::ArrayXd errors;
    double largest_share = 0; //!< that it has of any output's power

    bool exists() const { return !paths.terms.empty(); }
};

struct estimate {
    std::vector<transmitter> transmitters;
    matrix correlation; //!< between their references, where the channels are flat
    //! What the past has shown of the leaks between those without a model; see cell_sums.
    Eigen::MatrixXd contrast;
    //! The most of their power that those without a model have had in carriers. DC is fitted beside
    //! carriers, not by the regression.
    double carrier_share = 0;
    std::vector<double> carrier_frequencies; //!< as last measured, in radians a sample
    channel dc;
    double dc_memory = 0;
    //! The autocovariance, from lag 0, of all that the references leave.
    std::vector<matrix> noise;
    double noise_memory = 0;
    //! Antennas by antennas: it takes that noise to the noise at any time. No terms if it is still.
    channel noise_motion;
    bca::crosstalk crosstalk;
    bca::filter filter; //!< for the end of the last window

    int size() const { return static_cast<int>(transmitters.size()); }
    Index antennas() const { return dc.terms[0].rows(); }
    int degree() const
    {
        return std::max({ dc.degree(), noise_motion.degree(), crosstalk.paths.degree() });
    }
    bool is_moving() const { return degree() > 0; }
    //! Of the longest channel; 0 if all are flat.
    int reach() const;

    bool has_carriers() const { return carrier_share > 0; }
    //! As AM has. A keyed carrier holds half of its signal's power at most.
    static constexpr double steady_carrier_share = 0.75;
    bool has_steady_carriers() const { return carrier_share > steady_carrier_share; }
    bool has_varying_power() const;
    int count_modelled() const;
    std::vector<int> noise_like_indices() const;
    int count_unreliable() const;
    //! Samples that the slowest model needs.
    Index longest_model_window() const;

    //! Keeps these transmitters, in this order.
    void select(const std::vector<int>& indices);
    //! Multiplies one transmitter's output.
    void scale(int index, complex factor);
};

//! Nothing at all.
estimate empty_estimate(Index antennas);

//! Nothing but the window's DC.
estimate empty_estimate(const window& samples, const tracking_settings& settings);

} // namespace gr::bca
