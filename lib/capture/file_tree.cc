// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/file_tree.h"

#include "capture/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstring>

namespace gr::bca::capture {
namespace {

//! Many times the two files for each of 64 channels.
constexpr std::size_t max_members = 10000;
constexpr std::size_t read_bytes = 1 << 16;

//! macOS leaves a ._ file of attributes beside each file that it copies or packs.
bool is_attribute_file(const path& name) { return name.filename().string().rfind("._", 0) == 0; }

[[noreturn]] void refuse_archive(const path& name)
{
    throw file_error(name.string(), "not a whole tar or zip archive: it is cut off or damaged");
}

//! libarchive does not check gzip's CRC, and most damage to samples still decompresses.
bool has_right_crc(const path& name)
{
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(name.c_str(), "rbe"), gzclose);
    std::vector<char> bytes(read_bytes);
    while (gzread(stream.get(), bytes.data(), read_bytes) > 0) {
    }
    int status = Z_ERRNO;
    gzerror(stream.get(), &status);
    return status == Z_OK;
}

//! libarchive drops a zip member's name if the locale cannot spell it.
int next_member(archive* packed, archive_entry** entry)
{
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(utf8);
    const int status = archive_read_next_header(packed, entry);
    uselocale(before);
    return status;
}

//! Appends the current member to a file, since compressed data cannot be read from the middle.
stored_file unpack(archive* packed, const path& archive_name, const file& into)
{
    const std::uint64_t offset = into.size();
    if (archive_read_data_into_fd(packed, into.descriptor()) != ARCHIVE_OK) {
        const int code = archive_errno(packed);
        if (code != ENOSPC && code != EDQUOT && code != EFBIG) {
            refuse_archive(archive_name);
        }
        throw file_error(archive_name.string(),
                         std::string("no room to unpack it; set TMPDIR: ") + std::strerror(code));
    }
    into.resize(lseek(into.descriptor(), 0, SEEK_CUR)); // a sparse member may end in a hole
    return { {}, into.name(), offset, into.size() - offset };
}

} // namespace

file_tree::file_tree(const path& archive_name) : d_archive(archive_name)
{
    const file stored = file::open(archive_name);
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
    archive* const packed = owner.get();
    archive_read_support_format_tar(packed);
    archive_read_support_format_zip_seekable(packed);
    archive_read_support_filter_gzip(packed);
    archive_read_support_filter_xz(packed);
    if (archive_read_open_fd(packed, stored.descriptor(), read_bytes) != ARCHIVE_OK ||
        (archive_filter_code(packed, 0) == ARCHIVE_FILTER_GZIP && !has_right_crc(archive_name))) {
        refuse_archive(archive_name);
    }
    const auto is_tar = [&] { return archive_format(packed) != ARCHIVE_FORMAT_ZIP; };
    archive_entry* entry = nullptr;
    for (int status = 0; (status = next_member(packed, &entry)) != ARCHIVE_EOF;) {
        // A name that is not UTF-8 gives a warning, and its bytes unchanged.
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            refuse_archive(archive_name);
        }
        if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_pathname(entry) == nullptr) {
            continue;
        }
        if (d_members.size() == max_members) {
            throw file_error(archive_name.string(), "an archive may hold at most " +
                                                        std::to_string(max_members) + " files");
        }
        const path name = path(archive_entry_pathname(entry)).lexically_normal();
        stored_file& member = d_members[name];
        if (is_tar() && archive_filter_code(packed, 0) == ARCHIVE_FILTER_NONE &&
            archive_entry_sparse_count(entry) == 0) {
            member = { {},
                       archive_name,
                       static_cast<std::uint64_t>(archive_filter_bytes(packed, 0)),
                       static_cast<std::uint64_t>(archive_entry_size(entry)) };
            if (member.offset + member.size > stored.size()) {
                throw file_error(label(name), "the archive is cut off within this file");
            }
        } else {
            d_unpacked = d_unpacked ? d_unpacked : std::make_shared<file>(file::temporary());
            member = unpack(packed, archive_name, *d_unpacked);
        }
        member.label = label(name);
    }
    d_cut_off = is_tar() && archive_filter_bytes(packed, 0) == archive_read_header_position(packed);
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
        if (has_suffix(name, suffix) && !is_attribute_file(name) && holds(name)) {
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
