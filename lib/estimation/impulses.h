// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! The samples that lie far from the rest, in the metric of the rest, unless they come so thickly
//! that they are a transmission. The signals are centred, and zero where there is no sample.
std::vector<Index> find_impulses(const waveforms& signals);

} // namespace gr::bca
