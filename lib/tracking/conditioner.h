// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/history.h"
#include "tracking/radio_faults.h"

namespace gr::bca {

//! Keeps what a radio's faults put into the samples out of every statistic.
class conditioner
{
public:
    //! Zeroes what is not a number, and leaves out those samples, dropouts and isolated impulses,
    //! in the part of the history that it has not seen yet.
    //! Returns the time from which it cannot tell an impulse from the start of a transmission yet.
    instant screen(history& samples);

    //! Corrects the samples from this time on, which have just come.
    void take(history& samples, instant from);

    //! Applies one more correction to the history, and to all samples that follow.
    void amend(history& samples, const iq_correction& more);

private:
    instant d_screened = 0;
    std::optional<iq_correction> d_correction;
};

} // namespace gr::bca
