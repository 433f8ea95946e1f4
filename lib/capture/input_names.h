// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/names.h"

namespace gr::bca::capture {

/*!
 * Turns what a user typed into the files to read, each once and in channel order. Any file of a
 * SigMF recording gives its metadata, and a .hdr file its data. Throws file_error.
 */
std::vector<path> resolve_names(const std::vector<std::string>& names);

} // namespace gr::bca::capture
