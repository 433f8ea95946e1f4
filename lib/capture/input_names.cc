// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/input_names.h"

#include "capture/error.h"
#include "capture/file.h"
#include "capture/sigmf_reader.h"

#include <algorithm>
#include <set>

namespace gr::bca::capture {
namespace {

namespace fs = std::filesystem;

std::vector<path> files_in_folder(const path& folder)
{
    const file_tree disk;
    std::vector<path> names = sigmf_files_in(disk, folder, folder.string());
    for (const char* suffix : archive_suffixes) {
        names = names.empty() ? disk.list(folder, suffix) : names;
    }
    names = names.empty() ? disk.list(folder, ".iqf") : names;
    if (names.empty()) {
        throw file_error(folder.string(), "the folder holds no SigMF recording and no Heimdall "
                                          "frames; name the files in it");
    }
    return names;
}

std::vector<path> files_named(const path& name)
{
    const file_tree disk;
    if (is_pipe(name) || disk.holds(name)) {
        return { name };
    }
    for (const char* suffix : { collection_suffix, meta_suffix }) {
        if (const auto found = disk.find(name, suffix)) {
            return { *found };
        }
    }
    if (std::error_code missing; fs::is_directory(name, missing)) {
        return files_in_folder(name);
    }
    for (const char* suffix : archive_suffixes) {
        if (const auto archive = disk.find(name, suffix)) {
            return { *archive };
        }
    }
    std::vector<path> matches = expand_pattern(name.string());
    if (matches.empty()) {
        file::open(name); // for the system's own word on what is wrong
    }
    return matches.size() == 1 && fs::is_directory(matches.front())
               ? files_in_folder(matches.front())
               : matches;
}

//! The file to start reading from, if another one describes this one.
path principal_file(const path& name)
{
    const file_tree disk;
    const std::string suffix = suffix_of(name);
    path stem = path(name).replace_extension();
    if (suffix == ".hdr" && disk.holds(stem)) {
        return stem;
    }
    if (suffix == data_suffix) {
        return disk.find(stem, meta_suffix).value_or(name);
    }
    // A foreign dataset usually shares its stem with the metadata that wraps it.
    const path meta = stem.string() + meta_suffix;
    return suffix.rfind(archive_suffix, 0) != 0 && disk.holds(meta) && describes(meta, name) ? meta
                                                                                             : name;
}

void remove_repeats(std::vector<path>& names)
{
    std::set<path> seen;
    const auto repeated = [&](const path& name) {
        return !seen.insert(name.lexically_normal()).second;
    };
    names.erase(std::remove_if(names.begin(), names.end(), repeated), names.end());
}

//! One channel stands for its collection; several are a choice of antennas, unless it is named too.
void prefer_collection(std::vector<path>& names)
{
    const auto meta = std::find_if(names.begin(), names.end(),
                                   [](const path& name) { return suffix_of(name) == meta_suffix; });
    const auto collection = meta == names.end() ? std::nullopt : collection_of(*meta);
    if (collection &&
        (names.size() == 1 || std::count(names.begin(), names.end(), *collection) > 0)) {
        for (path& name : names) {
            name = suffix_of(name) == meta_suffix ? collection_of(name).value_or(name) : name;
        }
        remove_repeats(names);
    }
}

} // namespace

std::vector<path> resolve_names(const std::vector<std::string>& names)
{
    std::vector<path> files;
    for (const std::string& name : names) {
        for (const path& found : files_named(name)) {
            files.push_back(principal_file(found));
        }
    }
    remove_repeats(files);
    prefer_collection(files);
    // A shell puts ch10 before ch2.
    if (differ_only_in_numbers(files) && std::none_of(files.begin(), files.end(), is_pipe)) {
        sort_numerically(files);
    }
    return files;
}

} // namespace gr::bca::capture
