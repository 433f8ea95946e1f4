// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"
#include "survey/levels.h"

namespace gr::bca::survey {

//! Neighbouring bins for each independent one, under a Hann window.
inline constexpr double correlated_bins = 1.94;

//! For each antenna, bins from -0.5 cycles a sample upward by frames.
using short_time_spectra = std::vector<waveforms>;

//! Of all whole frames, which start bins / 2 samples apart. White noise keeps its power.
waveforms short_time_spectrum(const waveform_view& z, Index bins);

//! The sums of x x^H over some frames of each bin.
struct bin_covariances {
    bin_covariances(Index bins, Index num_antennas);

    //! Adds one frame's bins from `first` on.
    void add(const short_time_spectra& spectra, Index frame, Index first, Index count);
    bin_covariances& operator+=(const bin_covariances& other);
    matrix at(Index bin) const;

    Index antennas;
    Eigen::ArrayXXcd sums; //!< a column for each entry of the lower triangle
    Eigen::ArrayXd frames;
};

} // namespace gr::bca::survey
