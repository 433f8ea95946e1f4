// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tracking/ports.h"
#include "tracking/rating.h"

namespace gr::bca {

//! Sums up the ratings of a block's stretches, port by port.
class report_builder
{
public:
    explicit report_builder(int ports) : d_totals(ports) { d_report.ports.resize(ports); }

    void add(const port_map& ports, const std::vector<rating>& ratings, Index samples);
    //! The caller fills in what the ratings do not tell.
    block_report& finish(port_map& ports);

private:
    struct total {
        double energy = 0;
        double unwanted = 0; //!< the part of it that is
        bool single = false;
    };

    block_report d_report;
    std::vector<total> d_totals;
    Index d_samples = 0;
};

} // namespace gr::bca
