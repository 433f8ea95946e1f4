// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca::bench {

/*!
 * Symmetric complex FastICA (Bingham and Hyvarinen) with the contrast log(1 + |z|^2).
 *
 * It runs on the separator's kernels and starts from the last block's answer. It is told the number
 * of sources, and spends nothing on ports, phase or SINR.
 */
class fastica
{
public:
    explicit fastica(const separator_settings& settings);

    block_report process(const sample* const* inputs, sample* const* outputs, std::size_t length);

private:
    int d_antennas;
    int d_sources;
    matrix d_rows; //!< empty before the first block
};

} // namespace gr::bca::bench
