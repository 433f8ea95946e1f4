// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/output_names.h"

#include "capture/error.h"
#include "capture/sigmf_json.h"

namespace gr::bca::capture {

namespace fs = std::filesystem;

output_names output_names::of_transmitters(const path& folder)
{
    return { folder, "sources", "source", "sinr.csv", false, "symbols" };
}

output_names output_names::of_antennas(const path& stem)
{
    const std::string name =
        (suffix_of(stem).rfind(archive_suffix, 0) == 0 ? stem.stem() : stem.filename()).string();
    if (name.empty() || name == "." || name == "..") {
        throw settings_error(stem.string(),
                             "a recording of antennas needs a name, not only a folder");
    }
    if (!is_utf8(name)) {
        throw settings_error(stem.string(),
                             "a collection lists its files in UTF-8, which this name is not");
    }
    return { stem.has_parent_path() ? stem.parent_path() : ".", name, name + "_ch", "" };
}

std::vector<path> output_names::existing() const
{
    const auto is_stream = [](const path& name, const std::string& prefix) {
        const std::string stem = name.stem().string();
        return (name.extension() == meta_suffix || name.extension() == data_suffix) &&
               !prefix.empty() && stem.size() > prefix.size() && stem.rfind(prefix, 0) == 0 &&
               stem.find_first_not_of("0123456789", prefix.size()) == std::string::npos;
    };
    std::vector<path> found;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
        const path name = entry.path().filename();
        // A scan's table would be wrong beside other sources.
        const bool is_of_scan = !log.empty() && (name == table_name || name == spectrogram_name);
        if (name == collection + collection_suffix || name == log || is_of_scan ||
            is_stream(name, stream_prefix) || is_stream(name, symbols_prefix)) {
            found.push_back(entry.path());
        }
    }
    sort_numerically(found);
    return found;
}

void output_names::refuse_existing() const
{
    if (const std::vector<path> found = existing(); !found.empty()) {
        throw file_error(found.front().string(),
                         "it exists; choose another output, or allow "
                         "overwriting (--force, or Overwrite in the block)");
    }
}

} // namespace gr::bca::capture
