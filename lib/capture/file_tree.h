// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::bca::capture {

//! A file on disk, or a member of an archive.
struct stored_file {
    std::string label; //!< for messages
    path container;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

//! The file system or the inside of an archive, so that SigMF is read alike from both.
class file_tree
{
public:
    //! The file system.
    file_tree() = default;
    //! Throws file_error unless it is a tar or zip archive. A plain tar is read where it lies.
    explicit file_tree(const path& archive);

    //! The files with that suffix, in either case, in a folder or anywhere in the archive.
    std::vector<path> list(const path& folder, const std::string& suffix) const;
    //! The file of that stem with that suffix in either case.
    std::optional<path> find(const path& stem, const std::string& suffix) const;
    bool holds(const path& name) const;

    stored_file locate(const path& name) const;
    std::string label(const path& name) const;

    //! Holds the members that had to be unpacked, for as long as it is kept.
    const std::shared_ptr<file>& unpacked() const { return d_unpacked; }
    //! Whether the archive ends after a member, but without its end mark.
    bool is_cut_off() const { return d_cut_off; }

private:
    std::vector<path> names_in(const path& folder) const;

    std::optional<path> d_archive;
    std::map<path, stored_file> d_members;
    std::shared_ptr<file> d_unpacked;
    bool d_cut_off = false;
};

} // namespace gr::bca::capture
