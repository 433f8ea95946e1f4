// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

/*!
 * \brief Restores the rails that a converter has clipped, from the rails that it has not.
 *
 * Each gets its likeliest value beyond the limit, for Gaussian signals with the covariance of the
 * unclipped samples. With a spare antenna that is exact but for the noise.
 *
 * \return whether any were clipped
 */
bool restore_clipped(Eigen::Ref<waveforms> signals);

} // namespace gr::bca
