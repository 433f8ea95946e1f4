// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"

#include <gnuradio/bca/settings.h>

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

    void process(const sample* const* inputs, sample* const* outputs, std::size_t length);

private:
    matrix iterate(const matrix& weights);

    int d_sources;
    observation d_block;
    matrix d_rows; //!< empty before the first block
    sample_block d_whitened;
    kernels::planar d_outputs;
};

} // namespace gr::bca::bench
