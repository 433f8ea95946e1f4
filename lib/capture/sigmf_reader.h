// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file_tree.h"
#include "capture/recording.h"

namespace gr::bca::capture {

//! Reads a .sigmf-meta or .sigmf-collection file, or else an archive.
recording read_sigmf(const path& name);

//! Whether a .sigmf-meta file names that file as its core:dataset.
bool describes(const path& metadata, const path& dataset);

//! The collection beside a .sigmf-meta file that lists it, if any.
std::optional<path> collection_of(const path& metadata);

/*!
 * The metadata files of the one capture in a folder or archive: a collection, or recordings that
 * are numbered like channels. Empty if there are none. Throws file_error if there are several.
 */
std::vector<path>
sigmf_files_in(const file_tree& tree, const path& folder, const std::string& label);

} // namespace gr::bca::capture
