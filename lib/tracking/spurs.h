// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// A receiver's own lines. Any transmitter reaches the other antennas too, and these do not.

#include "models/modem_state.h"
#include "tracking/adapter.h"

namespace gr::bca {

struct spur {
    Index antenna;
    double amplitude;
    oscillator tone;

    waveform over(instant from, Index length) const;
    spur negated() const { return { antenna, -amplitude, tone }; }
    //! After what subtracting it left of the antenna's samples from this time on.
    spur corrected(const waveform_view& left, instant from) const;
    //! Then it is the carrier of a transmitter that the other antennas hardly hear.
    bool is_modulated(const waveform_view& z) const;
};

//! The strongest spur of each antenna that has one. In an array that `is_full` of other signals,
//! no bare carrier could be separated, and any counts as a spur.
std::vector<spur> find_spurs(const waveforms& signals, instant start, bool is_full);

//! The antennas without the transmitters, but for carriers, which may be spurs.
waveforms beside_transmitters(const adaptation& result);
//! Whether there are as many transmitters as antennas, and none has a carrier that shows.
bool is_full_without_carriers(const adaptation& result);

} // namespace gr::bca
