// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/follower.h"

namespace gr::bca {

/*!
 * The short way through a block, while decisions are sure and the channel stands still.
 *
 * The rows then have a long memory, and a step from a quarter of the block serves as well as one
 * from all of it. Every output sample is still checked against its constellation.
 */
class skimmer
{
public:
    //! The settings must outlive it.
    explicit skimmer(const separator_settings& settings);

    bool applies(const ensemble& state, std::size_t length) const;

    //! Updates the state and sets outputs(). False, with the state spoilt, if anything has changed.
    bool skim(ensemble& state, const sample* const* inputs, std::size_t length, observation& whole);

    //! A row for each track.
    const kernels::planar& outputs() const { return d_outputs; }

private:
    std::size_t lesson_length(std::size_t length) const;

    follower d_follower;
    observation d_lesson;
    kernels::planar d_outputs;
    kernels::planar d_residual;
};

} // namespace gr::bca
