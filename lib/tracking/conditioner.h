// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/history.h"

namespace gr::bca {

//! Keeps what a radio's faults put into the samples out of every statistic.
class conditioner
{
public:
    //! Zeroes what is not a number, and leaves out those samples, dropouts and isolated impulses,
    //! in the part of the history that it has not seen yet.
    //! Returns the time from which it cannot tell an impulse from the start of a transmission yet.
    instant screen(history& samples);

    //! The samples from this time on have been replaced.
    void rewind(instant to) { d_screened = std::min(d_screened, to); }

private:
    instant d_screened = 0;
};

} // namespace gr::bca
