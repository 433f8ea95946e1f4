// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Echoes and motion leave crosstalk between the outputs that have no model. It shows wherever one
// of them is quiet: in its pauses, or between its cyclic prefix and the copy.

#include "tracking/estimate.h"

namespace gr::bca {

//! From a window of the outputs, as the filter gives them before it cancels any.
crosstalk measure_crosstalk(const estimate& state,
                            const waveforms& outputs,
                            instant start,
                            lag_range filter_limits);

//! The filter, followed by the subtraction of the crosstalk at the filter's time.
filter cancel_crosstalk(const filter& plain, const crosstalk& leaks);

} // namespace gr::bca
