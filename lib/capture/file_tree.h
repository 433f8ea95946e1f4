// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/names.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gr::bca::capture {

//! A file on disk, or a member of an archive, which is read where it lies.
struct stored_file {
    std::string label; //!< for messages
    path container;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

//! The file system or the inside of a tar archive, so that SigMF is read alike from both.
class file_tree
{
public:
    //! The file system.
    file_tree() = default;
    //! Throws file_error unless it is an uncompressed tar archive.
    explicit file_tree(const path& archive);

    //! The files with that suffix, in either case, in a folder or anywhere in the archive.
    std::vector<path> list(const path& folder, const std::string& suffix) const;
    //! The file of that stem with that suffix in either case.
    std::optional<path> find(const path& stem, const std::string& suffix) const;
    bool holds(const path& name) const;

    stored_file locate(const path& name) const;
    std::string label(const path& name) const;

private:
    std::vector<path> names_in(const path& folder) const;

    std::optional<path> d_archive;
    std::map<path, stored_file> d_members;
};

} // namespace gr::bca::capture
