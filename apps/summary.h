// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "flowgraph.h"

namespace gr::bca::cli {

//! Prints what the capture is, and how it was aligned.
void introduce(const input& from);

//! Prints who was on the air when, and how well each came out.
void say_transmissions(const separation& result);

//! Why a trial did not separate everything, and what to try.
std::string explain(obstacle cause, const input& from, const separator_settings& settings);

//! What was left out of the capture, or mended.
void say_notes(const input& from);

} // namespace gr::bca::cli
