// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/fusion.h"
#include "tracking/newton_step.h"
#include "tracking/review.h"
#include "tracking/signs_of_change.h"

namespace gr::bca {

//! Outputs whose correlation, squared, is above this carry one signal.
inline constexpr double copy_correlation = 0.94;

//! Updates an ensemble from one block.
class follower
{
public:
    enum class task {
        refine, //!< move the rows
        assess, //!< they come from a block solver: set only their gains
        hold,   //!< the block is too short to learn from: only rate them
    };

    //! The settings must outlive it.
    explicit follower(const separator_settings& settings) : d_settings(settings) {}

    //! Takes the next block into tracks that held in the last one.
    verdict follow(ensemble& state, observation& block, task what, bool review);

    //! Works on rows fresh from a search in this block until they stand still.
    void settle(ensemble& state, observation& block, task what);

    //! Whether two outputs carried one signal in the last block.
    bool found_copies() const;

private:
    void begin(ensemble& state);
    void measure(ensemble& state, observation& block, bool review);
    void inspect_outputs(ensemble& state, const observation& block);
    bool step_row(ensemble& state, int index, task what);
    bool take_step(ensemble& state, observation& block, task what);

    verdict watch(ensemble& state, const observation& block, task what, bool moved);

    const separator_settings& d_settings;
    reviewer d_reviewer;
    newton_step d_step;
    fusion d_fusion;
    kernels::planar d_outputs;
    std::vector<track> d_before; //!< the tracks as the block found them
    matrix d_prior_rows;
    matrix d_moves;
    spare_level_watch d_spare_level;
};

} // namespace gr::bca
