// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::bca {

// False-alarm probabilities, by what a false alarm costs.
inline constexpr double harmless_alarm = 1e-2; //!< a little work
inline constexpr double costly_alarm = 1e-4;   //!< a fraction of a dB, or a search
inline constexpr double harmful_alarm = 1e-7;  //!< a false transmitter or a false lock

//! The log-likelihood, in nats, that fitting this many complex parameters to noise exceeds with the
//! given probability: a quantile of the gamma distribution.
double chance_gain(double parameters, double probability);

//! The same distribution's quantile from below.
double least_chance_gain(double parameters, double probability);

//! What a unit Gaussian exceeds with the given probability.
double gaussian_quantile(double probability);

} // namespace gr::bca
