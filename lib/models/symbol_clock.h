// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Finds symbol clocks without decisions, by the spectral lines that pulses leave in a signal's
// square. They show in a mixture too.

#include "estimation/spectrum.h"

#include <optional>
#include <vector>

namespace gr::bca {

//! A clock shows from about this many symbols.
inline constexpr double fewest_clock_symbols = 24;

struct symbol_clock {
    double rate;    //!< symbols a sample
    double carrier; //!< radians a sample
};

//! Of a signal whose square has lines: BPSK, or else a staggered modulation.
struct improper_clock {
    symbol_clock clock;
    bool staggered;
};

class clock_search
{
public:
    explicit clock_search(const waveform_view& z);

    //! From the lines of |z|^2, clearest first.
    std::vector<symbol_clock> clocks() const;
    //! From the lines of z^2.
    std::optional<improper_clock> clock_of_square() const;

private:
    std::vector<spectral_line>
    find_lines(const waveform& square, double lowest, double highest) const;
    double centre_between_band_edges(double rate) const;

    double d_centre = 0;    //!< of the spectrum, in radians a sample
    double d_bandwidth = 0; //!< in cycles a sample
    Index d_length;
    waveform d_spectrum; //!< about d_centre, with the band's edges lifted
    waveform d_signal;   //!< the same in time, at twice the rate so that its square has room
};

} // namespace gr::bca
