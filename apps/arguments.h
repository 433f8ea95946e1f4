// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "commands.h"

// These give nothing if they printed the help instead, and throw std::invalid_argument.
namespace gr::bca::cli {

using arguments = std::vector<std::string>;

std::optional<separate_options> parse_separate(const arguments& words);
std::optional<scan_options> parse_scan(const arguments& words);
std::optional<input_options> parse_info(const arguments& words);
std::optional<simulate_options> parse_simulate(const arguments& words);

} // namespace gr::bca::cli
