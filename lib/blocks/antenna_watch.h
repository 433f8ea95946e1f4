// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "survey/antenna_faults.h"

#include <set>

namespace gr::bca {

//! Looks at a stretch of the raw inputs now and then, and names each antenna's fault once.
class antenna_watch
{
public:
    explicit antenna_watch(int antennas);

    //! Call for every block, in order. Returns sentences for the log, seldom.
    std::vector<std::string> observe(const std::vector<const survey::sample*>& inputs,
                                     std::size_t length);

private:
    std::vector<std::string> judge();

    std::size_t d_stretch_length;
    std::size_t d_interval;
    std::size_t d_to_skip = 0;
    survey::stretch d_stretch;
    std::vector<survey::antenna_fault> d_last;
    std::set<std::pair<int, survey::antenna_fault::kind_type>> d_named;
};

} // namespace gr::bca
