// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// OFDM, whose symbols end as they began. The difference between the signal and its delayed copy is
// silent there, and so a signal of varying power.

#include "estimation/waveform.h"

namespace gr::bca {

//! The delay at which z repeats in part, or 0 if it does not.
int find_prefix_lag(const waveform_view& z);

//! Each signal less its delayed copy, on the carrier of the one in the given column.
waveforms prefix_differences(const waveforms& signals, Index column, int lag);

} // namespace gr::bca
