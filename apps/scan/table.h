// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scan/transmitter.h"

namespace gr::bca::cli {

//! The text of transmitters.csv.
std::string format_table(const std::vector<transmitter>& transmitters);

//! The same for the reader.
void say_transmitters(const std::vector<transmitter>& transmitters);

} // namespace gr::bca::cli
