// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <optional>

namespace gr::bca {

/*!
 * \brief Each sensor's own noise power, in a covariance that holds `signals` signals beside it.
 *
 * It is the diagonal that makes the remaining directions white. Those must be two or more to tell
 * anything; what they leave open, or show only within chance, stays as in `guess`.
 * Nothing if no diagonal makes them white.
 */
std::optional<Eigen::ArrayXd>
own_noise(const matrix& covariance, Index signals, double samples, const Eigen::ArrayXd& guess);

} // namespace gr::bca
