// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/ensemble.h"

namespace gr::bca {

/*!
 * Corrects each track's own row with what the covariance says: separate sources are uncorrelated,
 * have no mean, and lie outside the noise subspace.
 *
 * Each of these is a measurement with a variance, and moves a row only as far as the row's own
 * error allows. One that is far off is a fact about the sources and is not enforced, so
 * correlated sources stay as they are.
 */
class fusion
{
public:
    //! Sets the rows from the own rows, and each track's power, leak and correlation.
    void fuse(ensemble& state);

    //! The same for rows that have to stay as they are.
    void inspect(ensemble& state);

private:
    void leave_noise_subspace(ensemble& state, int index, bool move);
    void correlate(const ensemble& state);
    void decorrelate(ensemble& state, bool move);

    matrix d_heard;
    matrix d_output_moments;
    matrix d_blend;
    matrix d_blended;
    matrix d_rows;
};

} // namespace gr::bca
