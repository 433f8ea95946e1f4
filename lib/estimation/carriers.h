// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Spectral lines that several signals share, as the carriers of AM and of keyed transmitters.

#include "estimation/waveform.h"

namespace gr::bca {

struct carrier_fit {
    std::vector<double> frequencies; //!< radians a sample
    waveforms sidebands;             //!< the signals without them
    //! A row for each carrier and a column for each signal; empty if two are too near to tell.
    waveforms amplitudes;
};

//! The envelope on each carrier, times each power of the time.
waveforms
carrier_terms(const waveform& envelope, const std::vector<double>& frequencies, int degree);

//! Only one of those that lie within half a cycle over this many samples.
std::vector<double> resolvable(std::vector<double> frequencies, Index length);

//! At most one line more than there are signals. One that does not turn is DC, and no carrier.
carrier_fit fit_carriers(const waveforms& signals);

//! How carriers of about these frequencies turn among the signals: for each power of the time, from
//! -1 to 1, a column for each carrier. Empty unless some turn beyond doubt.
std::vector<matrix>
fit_carrier_motion(const waveforms& signals, std::vector<double> frequencies, int highest_degree);

//! Whether z changes slowly and along one line, as DC does while it settles and no carrier does.
bool is_drifting_dc(const waveform_view& z);

//! The least-squares DC beside carriers of about these frequencies; zero unless it is beyond doubt.
column_vector dc_beside_carriers(const waveforms& signals, const std::vector<double>& frequencies);

} // namespace gr::bca
