// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/soft_ascent.h"
#include "tracking/block_solver.h"
#include "tracking/follower.h"

#include <optional>

namespace gr::bca {

//! Whether another search might find more: some outputs look like mixtures.
bool looks_unresolved(const ensemble& state);

//! The log likelihood of the outputs under their models, roughly and up to a constant.
double merit(const ensemble& state);

//! Acquisition: finds the transmitters in one block, within a bounded amount of work.
class search
{
public:
    //! The settings must outlive it.
    explicit search(const separator_settings& settings) : d_settings(settings), d_follower(settings)
    {
    }

    //! `channel` (see channel_rows) holds the transmitters that may still be there, if any.
    ensemble run(observation& block, const matrix& channel);

    //! Moves the rows to the block solver's solution for a new block.
    void solve_again(ensemble& state, observation& block);

private:
    void prepare(observation& block, std::optional<int> rank);
    matrix in_whitened_space(const matrix& rows) const;
    std::optional<matrix> start_from(const matrix& channel) const;
    matrix shaken_best(unsigned seed) const;
    bool climb_from(matrix weights, int first_octave);
    bool try_rows(whitened_rows start);
    ensemble assemble(const matrix& rows);
    matrix without_noise(const ensemble& found) const;

    const separator_settings& d_settings;
    follower d_follower;
    soft_ascent d_ascent;
    observation* d_block = nullptr;
    array_survey d_survey;
    matrix d_whitening;
    sample_block d_whitened;
    sample_block d_excerpt;
    std::optional<ensemble> d_best;
    unsigned d_restarts = 0;
};

} // namespace gr::bca
