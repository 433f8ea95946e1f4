// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"
#include "capture/open.h"

// One reader for each format but SigMF. The is_ functions look at a file's first bytes.
namespace gr::bca::capture {

//! Enough of a file for every is_ function.
inline constexpr std::size_t signature_bytes = 256;

//! The index of a file's frames or headers is held in memory, at 32 bytes each for each track.
inline constexpr std::size_t max_frames = 1 << 20;

recording read_headerless(const path& name, const read_settings& settings, bool only_file);

bool is_wav(const std::string& signature);
recording read_wav(const path& name, bool real);

bool is_npy(const std::string& signature);
//! The shorter axis counts the antennas.
recording read_npy(const path& name);

bool is_heimdall(const std::string& signature);
//! The files follow each other in time.
recording read_heimdall(const std::vector<path>& names);

bool is_meta_sink(const std::string& signature);
//! `headers` is the data file itself, or its .hdr file.
recording read_meta_sink(const path& data, const path& headers);

} // namespace gr::bca::capture
