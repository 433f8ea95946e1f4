// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

namespace gr::bca::frontend {

//! Unlike VOLK's rotator, it gives the same values however the calls cut up the stream.
class oscillator
{
public:
    //! In cycles a sample.
    explicit oscillator(double frequency = 0);

    //! The next phasors, valid until the next call.
    const sample* next(std::size_t length);

private:
    std::vector<sample> d_tile; // the first phasors; each later tile is these, turned
    std::complex<double> d_turn = 1;
    std::complex<double> d_turn_step;
    std::size_t d_place = 0;
    std::vector<sample> d_phasors;
};

//! Multiplies samples by phasors, in place.
void mix(sample* samples, const sample* phasors, std::size_t length);

} // namespace gr::bca::frontend
