// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "kernels/planar.h"

#include <Eigen/Core>
#include <unsupported/Eigen/FFT>

namespace gr::bca {

/*!
 * Measures what disturbs a pulse-shaped signal, whatever its constellation and carrier.
 *
 * The spectrum of its symbols repeats at the symbol rate, so the two edges of its band are copies
 * of each other but for a real factor. Noise, or a transmitter on another clock, spoils that.
 */
class band_edge_meter
{
public:
    //! Roughly the share of the power that is not the signal, or 0 if no symbol rate shows.
    //! `floor` is the share that is white noise.
    double incoherence(kernels::signal z, std::size_t length, double floor);

private:
    void transform(kernels::signal z, double shift, Eigen::ArrayXcf& spectrum);
    void find_band(double floor);
    double find_symbol_rate();
    double compare_edges(double symbol_rate) const;

    Eigen::FFT<float> d_fft;
    Eigen::Index d_size = 0;
    Eigen::Index d_centre = 0;
    Eigen::ArrayXcf d_spectrum;
    Eigen::ArrayXcf d_shifted;
    Eigen::ArrayXcf d_time;
    Eigen::ArrayXcf d_long_time;
    Eigen::ArrayXcf d_long_spectrum;
    Eigen::ArrayXf d_levels; //!< the smoothed spectrum within the band, 0 outside
};

} // namespace gr::bca
