// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/receiver.h>
#include <gnuradio/bca/scene.h>

namespace gr::bca::test {

using port_blocks = std::vector<symbol_block>;

//! What a receiver gives on each port for the first samples of a scene.
std::vector<port_blocks> receive(const sim::scene& scene,
                                 std::size_t length,
                                 int ports,
                                 const preamble_list& preambles = {},
                                 int block_length = default_block_length,
                                 block_report* last_report = nullptr);

//! A transmitter's symbols as a port should give them, but for a turn.
std::vector<sim::symbol> expected_symbols(const sim::scene& scene, int index, std::size_t length);

struct comparison {
    double mer_db = lowest_sinr_db;
    std::complex<double> gain; //!< from the symbols sent to those heard
    double first_time = 0;     //!< of the symbol sent that came out first
    double last_time = 0;
    double worst_timing = 0; //!< of any block's input_offset, in samples
};

//! Pairs the symbols one by one from the first, so that a lost one spoils all that follow. Those
//! sent before `settled` are left out of the figures.
comparison
compare(const port_blocks& heard, const std::vector<sim::symbol>& sent, double settled = 0);

} // namespace gr::bca::test
