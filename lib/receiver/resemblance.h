// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! The most energy of z that a reference explains at any one delay that a path may have.
double explained_energy(const waveform_view& z, const waveform_view& reference);

} // namespace gr::bca
