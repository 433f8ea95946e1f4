// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Maximum-likelihood detection of symbols that overlap, by the M-algorithm.

#include "models/constellation.h"

namespace gr::bca {

struct decided_symbol {
    const constellation* points;
    sample value;
};

/*!
 * \brief The changes of some decisions to neighbouring points that leave least of a residual.
 *
 * \param responses of the samples to each symbol, in the order of their times
 * \param residual what the present decisions leave; its noise is white and has unit power
 */
column_vector best_changes(const waveforms& responses,
                           const waveform& residual,
                           const std::vector<decided_symbol>& symbols);

} // namespace gr::bca
