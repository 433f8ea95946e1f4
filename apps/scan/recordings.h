// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scan/transmitter.h"

namespace gr::bca::cli {

//! Writes transmitter k as source<k> and symbols<k>, with the collection and the log of them all.
void write_recordings(const std::vector<transmitter>& transmitters, const capture::path& folder);

} // namespace gr::bca::cli
