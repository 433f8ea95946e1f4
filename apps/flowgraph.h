// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/writer.h"
#include "input.h"
#include "symbol_recorder.h"

#include <cstdio>

namespace gr::bca::cli {

//! What a run left in its folder.
struct separation {
    std::uint64_t length = 0;
    std::optional<double> sample_rate;
    std::vector<capture::source_history> sources;
    std::optional<std::vector<symbol_history>> symbols = {}; //!< if they were asked for
};

/*!
 * Runs the capture source, the aligner, the channel selector if one is asked for, a separator block
 * and the capture sink, until the capture ends or the user interrupts. Throws if any of them
 * failed.
 */
separation run_flowgraph(const input& from,
                         const separator_settings& settings,
                         const capture::output_names& names,
                         const separate_options& options);

//! The same with one source going to a pipe. Returns whether it was ever locked.
bool run_into_pipe(const input& from,
                   const separator_settings& settings,
                   const separate_options& options,
                   std::FILE* pipe);

} // namespace gr::bca::cli
