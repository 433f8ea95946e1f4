// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/soft_ascent.h"
#include "tracking/block_solver.h"
#include "tracking/search_space.h"
#include "tracking/weak_search.h"

#include <optional>

namespace gr::bca {

//! Acquisition with one tap: finds all transmitters in a block at once, with bounded work.
class search
{
public:
    //! Both must outlive it.
    search(const separator_settings& settings, search_space& space)
        : d_settings(settings), d_space(space), d_weak_search(settings, space)
    {
    }

    //! Searches the prepared space, starting from those tracks of `known` that are still there.
    ensemble run(const ensemble& known);

    //! Moves the rows to the block solver's solution in the prepared space.
    void solve_again(ensemble& state);

private:
    std::optional<matrix> start_from(const ensemble& known) const;
    matrix shaken_best(unsigned seed) const;
    bool climb_from(matrix weights, int first_octave);
    bool try_rows(whitened_rows start);
    matrix transmitter_rows(const ensemble& found) const;
    ensemble without_noise(ensemble found);

    const separator_settings& d_settings;
    search_space& d_space;
    weak_search d_weak_search;
    soft_ascent d_ascent;
    sample_block d_excerpt;
    std::optional<ensemble> d_best;
    unsigned d_restarts = 0;
};

} // namespace gr::bca
