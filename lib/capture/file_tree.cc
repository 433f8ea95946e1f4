// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/file_tree.h"

#include "capture/error.h"
#include "capture/file.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

namespace gr::bca::capture {
namespace {

//! Many times the two files for each of 64 channels.
constexpr std::size_t max_members = 10000;
constexpr std::size_t tar_block_bytes = 512;

//! macOS leaves a ._ file of attributes beside each file that it copies or packs.
bool is_attribute_file(const path& name) { return name.filename().string().rfind("._", 0) == 0; }

[[noreturn]] void refuse_archive(const path& name, archive* tar)
{
    const char* cause = archive_error_string(tar);
    throw file_error(name.string(), std::string("not a whole, uncompressed tar archive (") +
                                        (cause != nullptr ? cause : "damaged") +
                                        "); unpack it and name the folder");
}

} // namespace

file_tree::file_tree(const path& archive_name) : d_archive(archive_name)
{
    const file stored = file::open(archive_name);
    const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
    archive_read_support_format_tar(tar.get());
    if (archive_read_open_fd(tar.get(), stored.descriptor(), tar_block_bytes) != ARCHIVE_OK) {
        refuse_archive(archive_name, tar.get());
    }
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(tar.get(), &entry)) != ARCHIVE_EOF;) {
        // A name that the locale cannot show gives a warning, and its bytes unchanged.
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            refuse_archive(archive_name, tar.get());
        }
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_pathname(entry) == nullptr) {
            continue;
        }
        const path name = path(archive_entry_pathname(entry)).lexically_normal();
        const std::uint64_t offset = archive_filter_bytes(tar.get(), 0);
        const std::uint64_t size = archive_entry_size(entry);
        if (archive_entry_sparse_count(entry) > 0) {
            throw file_error(label(name), "packed as a sparse file; unpack the archive first");
        }
        if (offset > stored.size() || size > stored.size() - offset) {
            throw file_error(label(name), "the archive is cut off within this file");
        }
        if (d_members.size() == max_members) {
            throw file_error(archive_name.string(), "an archive may hold at most " +
                                                        std::to_string(max_members) + " files");
        }
        d_members[name] = { label(name), archive_name, offset, size };
    }
}

std::vector<path> file_tree::names_in(const path& folder) const
{
    std::vector<path> names;
    if (d_archive) {
        for (const auto& member : d_members) {
            names.push_back(member.first);
        }
        return names;
    }
    std::error_code unreadable;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
        names.push_back(folder / entry.path().filename());
    }
    return names;
}

std::vector<path> file_tree::list(const path& folder, const std::string& suffix) const
{
    std::vector<path> names;
    for (const path& name : names_in(folder)) {
        if (suffix_of(name) == suffix && !is_attribute_file(name) && holds(name)) {
            names.push_back(name);
        }
    }
    sort_numerically(names);
    return names;
}

std::optional<path> file_tree::find(const path& stem, const std::string& suffix) const
{
    if (const path usual = stem.string() + suffix; holds(usual)) {
        return usual;
    }
    for (const path& name : list(stem.parent_path(), suffix)) {
        if (path(name).replace_extension().lexically_normal() == stem.lexically_normal()) {
            return name;
        }
    }
    return std::nullopt;
}

bool file_tree::holds(const path& name) const
{
    std::error_code missing;
    return d_archive ? d_members.count(name.lexically_normal()) != 0
                     : std::filesystem::is_regular_file(name, missing);
}

stored_file file_tree::locate(const path& name) const
{
    return d_archive ? d_members.at(name.lexically_normal())
                     : stored_file{ label(name), name, 0, file::open(name).size() };
}

std::string file_tree::label(const path& name) const
{
    return d_archive ? name.string() + " in " + d_archive->string() : name.string();
}

} // namespace gr::bca::capture
