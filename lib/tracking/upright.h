// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Standing QAM upright without ever letting its phase jump.

#include "tracking/ensemble.h"

namespace gr::bca {

//! Turns each output that has no carrier offset to speak of toward upright: all the way if it is
//! `fresh`, and otherwise by no more than its noise hides.
void stand_upright(ensemble& state, std::size_t length, bool fresh);

//! Turns an output until `response`, its gain from some channel, is as nearly real and positive as
//! an upright constellation allows. One that is `continuing` gives up upright before it would jump.
void align(ensemble& state, int index, complex response, bool continuing);

} // namespace gr::bca
