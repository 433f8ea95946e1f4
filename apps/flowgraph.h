// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/writer.h"
#include "input.h"

namespace gr::bca::cli {

//! What a run left in its folder.
struct separation {
    std::uint64_t length = 0;
    std::optional<double> sample_rate;
    std::vector<capture::source_history> sources;
};

/*!
 * Runs the capture source, the aligner, the channel selector if one is asked for, a separator block
 * and the capture sink, until the capture ends or the user interrupts. Throws if reading or writing
 * failed.
 */
separation run_flowgraph(const input& from,
                         const separator_settings& settings,
                         const capture::output_names& names,
                         bool overwrite);

} // namespace gr::bca::cli
