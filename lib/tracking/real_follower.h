// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/backoff.h"
#include "tracking/ensemble.h"
#include "tracking/real_solver.h"

namespace gr::bca {

/*!
 * Makes the tracks for each block of real samples.
 *
 * Real sources may depend on each other and change their statistics under one mixing matrix, so
 * the rows remember nothing: each block is solved anew. Only gains and offsets are carried over.
 */
class real_follower
{
public:
    //! The settings must outlive it.
    explicit real_follower(const separator_settings& settings);

    ensemble next(const ensemble& before, observation& block);

    //! For a block too short to learn from: the ratings stand unless the inputs have changed.
    static void hold(ensemble& state, const observation& block);

private:
    real_solution solve(const ensemble& before, const observation& block, const matrix& whitening);

    const separator_settings& d_settings;
    sample_block d_whitened;
    backoff d_search;
    int d_locked_count = 0; //!< in the last block
    int d_evident_count = 0;
};

} // namespace gr::bca
