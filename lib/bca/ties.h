// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/sample_block.h"

namespace gr::bca {

/*!
 * The centred choice of subgradient: Inan, Erdogan and Cruces, eqs. 50-54.
 *
 * `score` is positive on the samples tied at a rail's maximum and negative on those at its minimum.
 * Each face's total moves to the distinct samples that lie farthest apart, whose mean is the face's
 * centre however often each corner occurs.
 */
void centre_ties(const sample_block& block, float* score);

} // namespace gr::bca
