// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/adapter.h"
#include "tracking/history.h"

namespace gr::bca {

//! Watches a scene that stands still for any sign of change, at a small part of an adaptation's
//! work.
class change_detector
{
public:
    explicit change_detector(const adaptation& last);

    //! Whether each output, and a direction in which no transmitter is, keep their power
    //! throughout.
    bool levels_hold(const signal_set& z, const window& samples);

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
    std::vector<filter> d_nulls; //!< each gives noise alone, at unit power
    waveform d_noise;
    std::size_t d_next_null = 0;
    int d_next_output = 0;
    Index d_credit = 0; //!< samples that may be cleaned
    Index d_context = 0;
    bool d_watches_leaks;
};

} // namespace gr::bca
