// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/short_time.h"

#include <cstdint>

namespace gr::bca::survey {

//! What a piece of a capture holds, in units of the noise.
struct detection {
    Eigen::ArrayXXf power;    //!< bins by frames, the mean over the antennas
    bin_covariances occupied; //!< of the cells in which something stands out
};

/*!
 * \brief An energy detector on the spectrogram, for signals of any length and width.
 *
 * It keeps only the cells that stand out, so that a long capture does not dilute a brief signal.
 * Pieces are independent of each other, and any thread may ask for one.
 */
class detector
{
public:
    static constexpr Index frames_per_piece = 64;

    //! Takes the noise floor from a sample of the capture, and its thresholds from the length.
    detector(const stretch& excerpt, std::uint64_t length, Index wanted_bins);

    Index bins() const { return d_bins; }
    Index hop() const { return d_bins / 2; }
    //! Each piece starts this many samples after the last, and is one hop longer.
    Index stride() const { return frames_per_piece * hop(); }

    //! Whether the floor itself comes from some direction, as a signal that fills the band does.
    bool is_filled() const { return d_is_filled; }

    detection detect(const stretch& piece) const;
    bin_covariances nothing() const { return { d_bins, static_cast<Index>(d_antennas.size()) }; }

private:
    short_time_spectra whitened(const stretch& piece) const;
    void measure_floor(const stretch& excerpt);
    Eigen::Array<bool, -1, -1> standing_out(Eigen::ArrayXXf power) const;

    Index d_bins;
    double d_false_alarm;                //!< of each box
    std::vector<std::size_t> d_antennas; //!< those that are used
    matrix d_whitener;                   //!< of their noise
    Eigen::ArrayXf d_scales;             //!< then make it flat
    bool d_is_filled = false;
};

} // namespace gr::bca::survey
