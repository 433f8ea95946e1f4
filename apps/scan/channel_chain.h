// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/capture_sink_impl.h"
#include "scan/calibration.h"
#include "survey/transmitters.h"
#include "symbol_recorder.h"

#include <gnuradio/bca/channel_selector_cc.h>
#include <gnuradio/bca/separator_cc.h>

namespace gr::bca::cli {

//! Consecutive blocks in which a port carried one signal.
struct port_use {
    int port = 0;
    capture::transmission whole;
    survey::emission heard = {};
    std::vector<capture::transmission> transmissions = {}; //!< its pieces between calibrations
};

//! The blocks that select, separate and demodulate one channel into a folder of its own.
class channel_chain
{
public:
    channel_chain(const input& from,
                  const channel_plan& plan,
                  std::vector<receiver_gains> gains,
                  const capture::path& folder);
    channel_chain(const channel_chain&) = delete;
    channel_chain& operator=(const channel_chain&) = delete;

    void connect(gr::top_block& graph, const gr::block_sptr& antennas) const;
    //! Of the first block that failed; empty if none did.
    std::string error() const;

    // For after the run.
    //! Measures the uses that were ever locked, and forgets the others.
    void conclude();
    const std::vector<port_use>& uses() const { return d_uses; }
    const channel_plan& plan() const { return d_plan; }
    double sample_rate() const { return d_selector->output_rate(); }
    const capture::writer& files() const { return d_sink->writer(); }
    capture::path data_file(int port) const;
    capture::path log_file() const { return d_names.folder / d_names.log; }
    const symbol_recorder& symbols() const { return d_symbols; }
    //! Of the channel's centre at a sample; its offset, if the capture's is unknown.
    double frequency_at(std::uint64_t position) const;

private:
    void observe(const separator<sample>& core, const block_report& report, std::uint64_t offset);
    void end_use(std::optional<port_use>& use);
    void measure(port_use& use) const;

    channel_plan d_plan;
    std::vector<receiver_gains> d_gains;
    capture::output_names d_names;
    separator_settings d_settings;
    channel_selector_cc::sptr d_selector;
    separator_cc::sptr d_separator;
    std::shared_ptr<capture_sink_impl<sample>> d_sink;
    symbol_recorder d_symbols;

    std::vector<std::optional<port_use>> d_present; //!< on each port
    std::vector<bearing::paths> d_last_paths;       //!< of each port's last locked block
    std::vector<port_use> d_uses;
};

} // namespace gr::bca::cli
