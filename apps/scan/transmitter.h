// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scan/channel_chain.h"

#include <deque>

namespace gr::bca::cli {

//! A run of symbols, where the receiver wrote it.
struct symbol_place {
    const capture::symbol_file* file;
    capture::symbol_run run;
};

//! One row of a scan's table, and where its samples lie.
struct transmitter {
    const channel_chain* chain;
    survey::emission heard;            //!< its parts count among the chain's uses
    std::vector<symbol_place> symbols; //!< in order; none unless its modulation is linear

    std::string modulation;
    std::optional<double> symbol_rate; //!< in Hz
    std::optional<double> bearing;
    double sinr_db; //!< of all its blocks, locked or not
};

//! After the chains have run. There are no bearings if the array is empty.
std::vector<transmitter> list_transmitters(const std::deque<channel_chain>& chains,
                                           const bearing::geometry& array);

} // namespace gr::bca::cli
