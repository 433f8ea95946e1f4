// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/separator_block.h>

#include <string>
#include <vector>

namespace gr::bca {

//! Carries out a dictionary or pair from the `command` port. Returns why any part was ignored.
std::vector<std::string> apply_commands(separator_block& block, const pmt::pmt_t& message);

} // namespace gr::bca
