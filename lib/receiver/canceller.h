// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "receiver/cancel_schedule.h"
#include "receiver/output_selector.h"
#include "tracking/history.h"

namespace gr::bca {

//! Stands between the tracker and the ports. It decides when cancelling is tried, and on which
//! windows it runs for as long as it helps. Otherwise the tracker's outputs pass untouched.
class canceller
{
public:
    //! In samples: the most that add() takes. Clocks and channels are simple for this long.
    static constexpr Index longest_step = 4096;

    canceller(const separator_settings& settings, symbol_ports& ports);

    //! The antennas' next samples, and the tracker's outputs for them, the most wanted first.
    void add(const window& antennas, const std::vector<linear_output>& outputs, bool may_search);
    //! Gives the ports all that waits for more samples.
    void flush();

    //! Empty while nothing is cancelled.
    const std::vector<user>& users() const { return d_users; }
    const port_names& names() const { return d_selector.names(); }
    //! Whether it has resolved more transmitters than any filter could part.
    bool replaces_tracker() const
    {
        return static_cast<int>(d_users.size()) > d_num_antennas && d_resolved;
    }
    //! Corrects the tracker's count of transmitters and its obstacle.
    void amend(block_report& report) const;

private:
    void watch(const std::vector<linear_output>& outputs, instant start, bool may_search);
    bool may_help(const std::vector<linear_output>& outputs) const;
    bool starts_cancelling(const std::vector<linear_output>& outputs);
    instant scene_start() const;
    joint_detector search();
    joint_detector detect(const std::vector<user>& users) const;
    void follow(bool may_search);
    void deliver(joint_detector detector, bool searched, bool ends);
    Index samples_for(double symbols) const;
    Index search_length() const;
    window since(instant begin) const;

    symbol_ports* d_ports;
    int d_num_ports;
    int d_num_antennas;
    tracking_settings d_settings;
    history d_antennas;
    linear_history d_linear;
    output_selector d_selector;
    cancel_schedule d_schedule;

    std::vector<user> d_users;
    double d_period = 1;  //!< of the slowest symbols, in samples
    instant d_done = 0;   //!< the ports have had the samples up to here
    instant d_needed = 0; //!< cancelling goes on until then
    //! When a newcomer was seen to spoil the symbols. They wait until it can be found.
    std::optional<instant> d_intrusion;
    bool d_was_full =
        false;           //!< the tracker had symbols in a still channel, and no antenna to spare
    double d_level = 0;  //!< of what was left unexplained when a change was last noted
    int d_newest_id = 0; //!< of the tracker's transmitters
    int d_sources = 0;
    bool d_resolved = false;
};

} // namespace gr::bca
