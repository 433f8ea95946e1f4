// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/tracker.h"

#include <gnuradio/bca/separator.h>

namespace gr::bca {

//! Sums up the stretches of one block.
class report_builder
{
public:
    explicit report_builder(int ports) : d_totals(ports) { d_report.ports.resize(ports); }

    void begin();
    //! A stretch that was separated with the tracker's own rows.
    void add(tracker& source, const observation& block);
    //! One that was separated with other rows, a row for each port.
    void add_frozen(const tracker& source, const observation& block, const matrix& rows);
    const block_report& finish(const ensemble& state, const separator_settings& settings);

private:
    struct total {
        double samples = 0;
        double disturbance = 0; //!< times the samples
        bool locked = false;
    };

    void add_port(int port, double samples, double disturbance, const track* source);

    block_report d_report;
    std::vector<total> d_totals;
    bool d_heard = false;
    matrix d_heard_by_port;
    matrix d_heard_by_track;
};

} // namespace gr::bca
