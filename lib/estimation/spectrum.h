// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! The least power of two that holds this many samples.
Index transform_size(Index samples);

//! The discrete Fourier transform of z, padded with zeros to `size`.
waveform fourier(const waveform_view& z, Index size);
waveform inverse_fourier(const waveform& spectrum);

//! The mean of the values within `reach` of each, around the circle.
Eigen::ArrayXf moving_mean(const Eigen::ArrayXf& values, Index reach);

//! The value that this share of them lies below, judged by a part of them if they are many.
float quantile(Eigen::ArrayXf values, double share);

//! z[n] holds amplitude * exp(j frequency n).
struct spectral_line {
    double frequency; //!< radians a sample
    complex amplitude;
};

//! The peak of the periodogram within a bin of the given frequency.
spectral_line refine_line(const waveform_view& z, double frequency);

//! The periodogram's highest peak.
spectral_line strongest_line(const waveform_view& z);

} // namespace gr::bca
