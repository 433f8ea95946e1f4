// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! The first sample at which the covariance of these centred signals clearly changes, or else their
//! length. Samples whose entry in `kept` is zero must be zero.
Index first_change(const signal_set& signals, const Eigen::Ref<const Eigen::ArrayXf>& kept);

} // namespace gr::bca
