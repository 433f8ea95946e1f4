// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/window.h"

namespace gr::bca {

//! The recent samples of all antennas, with a flag for each that tells whether it counts.
class history
{
public:
    explicit history(int antennas) : d_samples(0, antennas) {}

    //! The samples from `from` on replace any that are there. Those before `needed` may go, and
    //! those before `judged` keep their flags.
    void append(const sample* const* inputs,
                instant from,
                Index length,
                instant needed,
                instant judged = 0);

    instant begin() const { return d_begin; }
    instant end() const { return d_end; }
    //! What lies outside the history reads as zeros that do not count.
    window view(instant from, instant to) const;

    //! For the conditioner.
    Eigen::Ref<waveforms> samples(instant from, instant to);
    Eigen::Ref<Eigen::ArrayXf> flags(instant from, instant to);

    void note_clipping() { d_last_clipped = d_end; }

private:
    void make_room(instant from, instant to, instant needed);
    Index row(instant time) const { return time - d_origin; }

    waveforms d_samples;
    Eigen::ArrayXf d_flags;
    instant d_origin = 0; //!< of the first row
    instant d_begin = 0;
    instant d_end = 0;
    instant d_last_clipped = std::numeric_limits<instant>::min();
};

} // namespace gr::bca
