// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// How good a track, or a search's result, is.

#include "tracking/ensemble.h"

#include <algorithm>

namespace gr::bca {

//! Whether its decisions are sure, and its last reading bears them out.
inline bool is_sure(const track& source) { return source.model.decided() && source.reading.holds; }

//! Whether the output is so close to its model that it must be one source.
bool is_sharp(const track& source);
//! Whether its ties to other outputs suggest that it is a mixture.
bool looks_mixed(const track& source);

//! Whether its row cancels something in the directions that were taken for noise.
inline bool nulls_the_spare(const track& source) { return !source.spare_is_noise; }

template <typename Test>
int count_tracks(const ensemble& state, Test test)
{
    return static_cast<int>(std::count_if(state.tracks.begin(), state.tracks.end(), test));
}

//! The correlation coefficients of the outputs, over the memory.
matrix output_correlation(const ensemble& state);

//! Whether another search might find more.
bool looks_unresolved(const ensemble& state);

//! Whether a fresh search should replace tracks that have a memory.
bool should_replace(const ensemble& known, const ensemble& found);

//! Whether the first explains more, track by track, with no two tracks on one transmitter. Unlike
//! merit(), it does not hold it against weak signals that their outputs are correlated.
bool outweighs(const ensemble& first, const ensemble& second);

//! The log likelihood of the outputs under their models, roughly and up to a constant.
double merit(const ensemble& state);

} // namespace gr::bca
