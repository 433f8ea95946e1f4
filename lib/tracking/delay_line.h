// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "kernels/matrix.h"

#include <gnuradio/bca/settings.h>

#include <vector>

namespace gr::bca {

//! Samples by which the outputs lag: the strongest path sits on the middle tap.
inline int delay_of(const separator_settings& settings) { return settings.taps / 2; }

//! Presents each antenna at each tap as an input of its own, newest tap first.
class delay_line
{
public:
    delay_line(int antennas, int taps);

    //! Valid until consume(), and as long as the antennas' samples are.
    const kernels::sample* const* present(const kernels::sample* const* antennas,
                                          std::size_t length);
    //! Moves on by this many of the samples presented.
    void consume(std::size_t length);
    void clear();

private:
    std::size_t d_history;
    std::vector<std::vector<kernels::sample>> d_lines; //!< the history, then the block
    std::vector<const kernels::sample*> d_inputs;
};

} // namespace gr::bca
