// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/symbol_file.h"
#include "capture/writer.h"

#include <gnuradio/bca/receiver_cc.h>
#include <gnuradio/top_block.h>

namespace gr::bca::cli {

//! What one recording of symbols holds.
struct symbol_history {
    std::string name;
    std::uint64_t length;
    capture::symbol_run main_run;
};

//! The receiver that runs beside the separator for --symbols, and the files of its ports.
class symbol_recorder
{
public:
    symbol_recorder(const separator_settings& settings, capture::path folder);

    void connect(gr::top_block& graph, const gr::block_sptr& antennas) const;
    //! Of the first block that failed; empty if none did.
    std::string error() const;
    //! After the run: what each port gave, under a temporary name.
    std::vector<const capture::symbol_file*> ports() const;
    //! After the run. Each recording gets the number of the source that carries its symbols.
    std::vector<symbol_history> finish(const capture::writer& sources);

private:
    class sink;

    capture::path d_folder;
    receiver_cc::sptr d_receiver;
    std::vector<std::shared_ptr<sink>> d_sinks;
};

//! How surely a source's data file carries the start of a run of symbols, from 0 to 1.
double carriage(const capture::path& source,
                const capture::symbol_file& symbols,
                const capture::symbol_run& run);

//! Prints each recording's modulation, rate and carrier.
void say_symbols(const std::vector<symbol_history>& recordings, std::optional<double> sample_rate);

} // namespace gr::bca::cli
