// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "models/constellation.h"

namespace gr::bca {

struct decisions {
    waveform symbols;  //!< as they were decided: turned upright, and at unit power
    waveform expected; //!< the mean of the point given each
    kernels::decision_sums sums;
    double gain; //!< by which the symbols were divided
};

struct loop_settings {
    double variance; //!< of the noise
    double gain;
    Index chunk; //!< symbols for each correction of the phase
    Index edge;  //!< symbols at each end that steer nothing and stay out of the sums
};

/*!
 * Soft decisions inside a decision-directed phase-locked loop.
 *
 * \param late the matched filter's output half a symbol later, which holds the imaginary rail of a
 *        staggered modulation; otherwise empty
 */
decisions decide(const constellation& points,
                 const waveform& symbols,
                 const waveform& late,
                 const loop_settings& loop);

} // namespace gr::bca
