// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The alpha-range of one rail: Inan, Erdogan and Cruces, eqs. 105 and 106.

#include "kernels/range.h"

#include <cstddef>

namespace gr::bca {

struct range_estimate {
    kernels::faces faces{}; //!< alpha of the way from the rail's midpoint to its extremes
    double upper_count = 0;
    double lower_count = 0;
    double upper_mean = 0;
    double lower_mean = 0;
    //! Samples for each unit of amplitude where the faces begin. It is the range's curvature:
    //! interference changes the estimate only by carrying samples across that level.
    double density = 0;
    double density_deviation = 0;

    //! False for a rail that is all zero or all on one side of it.
    bool valid() const { return upper_count > 0 && lower_count > 0; }
    double range() const { return upper_mean - lower_mean; }
    double midpoint() const { return (upper_mean + lower_mean) / 2; }
};

range_estimate estimate_range(const float* rail, std::size_t padded, double alpha);

/*!
 * The alpha whose faces say most about the interference in this rail of `count` samples.
 *
 * That is where the rail's density is highest against the number of samples beyond: the middle of
 * QAM's outermost level, just inside a sharp edge, or well down the flank of a soft one.
 */
double choose_alpha(const float* rail, std::size_t padded, double count, double variance);

//! How far noise has carried the extremes past the rail's edges, in half-ranges. It is 0 for edges
//! as sharp as `count` samples can show.
double edge_blur(const float* rail, std::size_t padded, double count);

/*!
 * Sets score = keep * score + weight * count * d range / d rail[n].
 *
 * The mean of that last term times the input is the paper's c_m b_m.
 */
kernels::score_sums score_range(const float* rail,
                                std::size_t padded,
                                double count,
                                const range_estimate& estimate,
                                double weight,
                                double keep,
                                float* score);

} // namespace gr::bca
