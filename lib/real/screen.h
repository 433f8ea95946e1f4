// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Keeps bad samples out of every statistic: one alone would set a range.

#include "real/moments.h"

namespace gr::bca::real {

//! The columns that are finite and no part of a dropout.
matrix usable_samples(const matrix& samples);

//! Without the isolated samples that lie far from the rest, up to about this share of all.
matrix without_impulses(matrix samples, double most_share);

} // namespace gr::bca::real
