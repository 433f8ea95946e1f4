// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/history.h"
#include "tracking/radio_faults.h"
#include "tracking/spurs.h"

#include <boost/circular_buffer.hpp>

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

    //! Finds spurs in what the antennas' samples hold from `start` on, and subtracts them from the
    //! history and from all samples that follow. Gives back those that prove to be
    //! carriers. Returns whether the history has changed.
    bool notch(history& samples, waveforms signals, instant start, bool is_full);
    //! Corrects the spurs that it knows, by what is left of them in such signals.
    void follow_spurs(history& samples, waveforms& signals, instant start);
    //! Samples before this have their final flags.
    instant judged() const { return d_judged; }
    //! Remembers which of these lines show sidebands, so that none passes for a spur in a pause.
    void note_carriers(const waveforms& signals, const std::vector<double>& frequencies);
    bool has_spurs() const { return !d_spurs.empty(); }

private:
    void restore(history& samples, instant from);
    bool is_carrier_at(double frequency, Index length) const;

    std::vector<spur> d_spurs;
    boost::circular_buffer<double> d_carriers{ 16 }; //!< the latest that showed sidebands
    instant d_screened = 0;
    instant d_judged = 0;
    bool d_may_clip = true;
    bool d_restored = false; //!< the last samples taken have been searched for clipping
    std::optional<iq_correction> d_correction;
};

} // namespace gr::bca
