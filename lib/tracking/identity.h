// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"

namespace gr::bca {

//! From 0 to 1: the squared cosine between two directions.
double likeness(const column_vector& a, const column_vector& b);

//! Whether two reliable fits show symbol clocks that no one transmitter could have.
bool have_other_clocks(const model_fit& a, const model_fit& b);

//! For each transmitter, the index of the known one that has the same direction, or else -1.
std::vector<int>
match_directions(const estimate& state, const std::vector<transmitter>& known, double time);

//! Gives each transmitter the id and the phase of its match. The others get id 0, and the phase
//! with which their best antenna hears them.
void identify(estimate& state, const std::vector<transmitter>& known, double time);

} // namespace gr::bca
