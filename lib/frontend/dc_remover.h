// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "frontend/samples.h"

#include <deque>

namespace gr::bca::frontend {

/*!
 * Subtracts the median of the recent pieces' means.
 *
 * One piece's mean holds some of the signal, and now and then an impulse; the median of many holds
 * next to nothing of either.
 */
class dc_remover
{
public:
    //! The signal in the first mean is 33 dB down, at the latency of one separator block.
    static constexpr std::size_t piece_length = 2048;

    //! Takes a whole piece, or less where the stream ends, and what a DC of 1 has become in it.
    void remove(sample* piece, const sample* tone, std::size_t length);

private:
    std::deque<float> d_real_means;
    std::deque<float> d_imag_means;
};

} // namespace gr::bca::frontend
