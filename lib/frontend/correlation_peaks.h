// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

//! The one place at which two antennas' cross-correlation stands out.
struct correlation_peak {
    int first;       //!< antenna
    int second;      //!< antenna
    int lag;         //!< by which the second is later than the first
    double strength; //!< over the correlation's floor
    //! The antennas share nothing at lag 0, and the peak is further off than echoes explain.
    bool rules_out_zero;
};

//! A peak for each pair of antennas that has one. Takes finite, centred rows of equal length.
std::vector<correlation_peak> find_correlation_peaks(const stretch& antennas, int max_offset);

} // namespace gr::bca::frontend
