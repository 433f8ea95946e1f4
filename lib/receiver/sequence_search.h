// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Maximum-likelihood detection of symbols that overlap, by the M-algorithm.

#include "models/constellation.h"

namespace gr::bca {

struct decided_symbol {
    const constellation* points;
    sample value;
};

struct alternative {
    column_vector changes; //!< of the decisions, each to a point nearby
    double gain;           //!< in log-likelihood, over the decisions as they are
};

/*!
 * \brief The alternatives to some decisions that leave least of a residual, the best first.
 *
 * \param responses of the samples to each symbol, in the order of their times
 * \param residual what the present decisions leave; its noise is white and has unit power
 * \param penalty in nats, by which a change to the nearest point ranks lower. It guides the search
 *        where there are more symbols than the samples have dimensions.
 */
std::vector<alternative> search_sequence(const waveforms& responses,
                                         const waveform& residual,
                                         const std::vector<decided_symbol>& symbols,
                                         double penalty);

} // namespace gr::bca
