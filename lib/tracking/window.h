// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <cstdint>

namespace gr::bca {

//! A time in the stream, in samples.
using instant = std::int64_t;

//! The most samples that a filter or a channel reaches to either side.
inline constexpr int longest_reach = 32;

//! A stretch of the antennas' samples. The storage goes on for longest_reach beyond both ends.
struct window {
    signal_set antennas;
    const float* flags; //!< 1 for each sample that counts, 0 for one that is left out
    instant start;
    bool was_clipped =
        false; //!< and restored, with errors that come from the transmitters' own directions

    Index length() const { return antennas.length; }
    instant end() const { return start + length(); }
    double middle() const { return static_cast<double>(start + end() - 1) / 2; }

    window part(instant from, instant to) const
    {
        return { antennas.part(from - start, to - from), flags + (from - start), from,
                 was_clipped };
    }

    //! 1 for each sample that counts, along with all within `reach` of it.
    Eigen::ArrayXf kept(int reach = 0) const;

    //! The samples less a constant for each antenna, and zero where they are left out.
    waveforms centred(const column_vector& offsets) const;
    //! Of the samples that count.
    column_vector mean() const;
};

//! The flags, with zeros also within `reach` of any zero.
Eigen::ArrayXf erode(const Eigen::Ref<const Eigen::ArrayXf>& flags, int reach);

} // namespace gr::bca
