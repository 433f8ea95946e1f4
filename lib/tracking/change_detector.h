// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/estimate.h"
#include "tracking/history.h"

namespace gr::bca {

//! Watches a scene that stands still for any sign of change, at a small part of an adaptation's
//! work.
class change_detector
{
public:
    //! `z` holds the estimate's outputs on the samples that it was last adapted to.
    change_detector(const estimate& state, const waveforms& z, double time);

    //! Whether each output, and a direction in which no transmitter is, keep their power
    //! throughout.
    bool levels_hold(const signal_set& z, const window& samples, const column_vector& dc);

    //! Checks one output, in turn, against its model on the samples before `end`. Returns false
    //! once the misfit has clearly changed, and otherwise moves that model on.
    bool models_hold(estimate& state, const history& samples, instant end, Index fresh);

    //! Samples that it needs before a block.
    Index context() const { return d_context; }

private:
    struct output_watch {
        double power;
        Index chunk;      //!< samples over which that power is steady; 0 if it never is
        double alarm = 0; //!< the cumulative sum of the evidence for a higher misfit
    };

    std::vector<output_watch> d_outputs;
    matrix d_spare; //!< rows that give noise alone, at unit power
    Index d_next_spare = 0;
    int d_next_output = 0;
    Index d_credit = 0; //!< samples that may be cleaned
    Index d_context = 0;
};

} // namespace gr::bca
