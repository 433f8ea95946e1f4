// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/sigmf_reader.h"

#include "capture/error.h"
#include "capture/file.h"
#include "capture/sigmf_json.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

std::string read_text(const stored_file& stored)
{
    if (stored.size > max_metadata_bytes) {
        throw file_error(stored.label, fmt::format("{} bytes of metadata; the limit is {} MiB",
                                                   stored.size, max_metadata_bytes >> 20));
    }
    return file::open(stored.container).read(stored.offset, stored.size);
}

stored_file locate_dataset(const file_tree& tree, const path& meta, const std::string& dataset)
{
    const path stem = path(meta).replace_extension();
    const path name = dataset.empty()
                          ? tree.find(stem, data_suffix).value_or(stem.string() + data_suffix)
                          : meta.parent_path() / dataset;
    if (!tree.holds(name)) {
        throw file_error(tree.label(meta), "its data file " + name.string() + " is missing");
    }
    return tree.locate(name);
}

//! Steps over the header that a foreign dataset may have before each segment.
void map_samples(const sigmf_metadata& metadata, const stored_file& data, recording& result)
{
    track& samples = result.tracks.emplace_back(track{ metadata.type, metadata.channels, {} });
    const std::uint64_t end = data.size - std::min(metadata.trailing_bytes, data.size);
    std::uint64_t position = 0;
    for (std::size_t k = 0; k < metadata.segments.size(); ++k) {
        if (metadata.header_bytes[k] == 0) {
            continue;
        }
        const std::uint64_t before = metadata.segments[k].start - samples.length();
        if (before > (end - position) / samples.frame_bytes()) {
            break;
        }
        samples.append(0, data.offset + position, before * samples.frame_bytes());
        position += before * samples.frame_bytes();
        position += std::min(metadata.header_bytes[k], end - position);
    }
    result.note_left_over(data.label, samples.append(0, data.offset + position, end - position));
}

recording read_one(const file_tree& tree, const path& meta, const std::string& expected_hash = "")
{
    const stored_file stored = tree.locate(meta);
    const std::string text = read_text(stored);
    const sigmf_metadata metadata = parse_metadata(stored.label, text);
    const stored_file data = locate_dataset(tree, meta, metadata.dataset);

    recording result;
    result.name = stored.label;
    result.format = "SigMF";
    result.files = { data.container, stored.container };
    result.sample_rate = metadata.sample_rate;
    map_samples(metadata, data, result);
    for (segment next : metadata.segments) {
        next.frequency = next.frequency ? next.frequency : result.segments.back().frequency;
        result.add_segment(next);
    }
    if (metadata.has_unreadable_time) {
        result.notes.push_back(result.name + ": a core:datetime is left out, because it is not "
                                             "a time since 1970 written as 2026-01-31T12:00:00Z");
    }
    if (!expected_hash.empty() && lower_case(expected_hash) != sha512(text)) {
        result.notes.push_back(result.name + ": it has changed since its collection was written");
    }
    return result;
}

//! A stream lies beside its collection or, in older archives, in a folder of its own name.
std::optional<path>
find_stream(const file_tree& tree, const path& collection, const std::string& name)
{
    path stem = name;
    if (suffix_of(stem) == meta_suffix) {
        stem.replace_extension();
    }
    const path beside = collection.parent_path() / stem;
    const auto found = tree.find(beside, meta_suffix);
    return found ? found : tree.find(beside / stem.filename(), meta_suffix);
}

sigmf_collection read_listing(const file_tree& tree, const path& collection)
{
    const stored_file stored = tree.locate(collection);
    return parse_collection(stored.label, read_text(stored));
}

recording read_collection(const file_tree& tree, const path& collection)
{
    std::vector<recording> parts;
    const sigmf_collection listing = read_listing(tree, collection);
    if (listing.independent) {
        throw file_error(tree.label(collection),
                         "it lists the transmitters of a scan, each at its own rate; name one");
    }
    for (const sigmf_stream& stream : listing.streams) {
        const auto meta = find_stream(tree, collection, stream.name);
        if (!meta) {
            throw file_error(tree.label(collection),
                             "its stream " + stream.name + meta_suffix + " is missing");
        }
        parts.push_back(read_one(tree, *meta, stream.hash));
    }
    recording result = stack(std::move(parts));
    result.name = tree.label(collection);
    result.format = "SigMF collection";
    result.antennas = listing.antennas;
    result.files.push_back(tree.locate(collection).container);
    return result;
}

recording read_member(const file_tree& tree, const path& name)
{
    return suffix_of(name) == collection_suffix ? read_collection(tree, name)
                                                : read_one(tree, name);
}

recording read_archive(const path& archive)
{
    const file_tree tree(archive);
    const std::vector<path> names = sigmf_files_in(tree, {}, archive.string());
    if (names.empty()) {
        throw file_error(archive.string(),
                         "the archive holds no SigMF recording; unpack it and name the files");
    }
    checked_channels(archive.string(), names.size());
    std::vector<recording> parts;
    parts.reserve(names.size());
    for (const path& name : names) {
        parts.push_back(read_member(tree, name));
    }
    recording result = stack_files(std::move(parts));
    result.name = archive.string();
    result.format = "SigMF archive";
    result.files.push_back(archive);
    result.unpacked = { tree.unpacked() };
    if (tree.is_cut_off()) {
        result.notes.push_back(result.name + ": it is cut off after one of its files, and may "
                                             "have held further channels");
    }
    return result;
}

} // namespace

recording read_sigmf(const path& name)
{
    const std::string suffix = suffix_of(name);
    return suffix == meta_suffix || suffix == collection_suffix ? read_member({}, name)
                                                                : read_archive(name);
}

bool describes(const path& metadata, const path& dataset)
{
    const stored_file stored = file_tree().locate(metadata);
    return parse_metadata(stored.label, read_text(stored)).dataset == dataset.filename();
}

std::optional<path> collection_of(const path& metadata)
{
    const file_tree disk;
    for (const path& collection : disk.list(metadata.parent_path(), collection_suffix)) {
        try {
            const sigmf_collection listing = read_listing(disk, collection);
            for (const sigmf_stream& stream : listing.streams) {
                const auto found = find_stream(disk, collection, stream.name);
                if (found && !listing.independent &&
                    std::filesystem::equivalent(*found, metadata)) {
                    return collection;
                }
            }
        } catch (const file_error&) {
            // A broken collection of another capture must not stand in this one's way.
            if (metadata.stem().string().rfind(collection.stem().string(), 0) == 0) {
                throw;
            }
        }
    }
    return std::nullopt;
}

std::vector<path>
sigmf_files_in(const file_tree& tree, const path& folder, const std::string& label)
{
    std::vector<path> names = tree.list(folder, collection_suffix);
    const bool loose = names.empty();
    if (loose) {
        names = tree.list(folder, meta_suffix);
    }
    if (names.size() > 1 && !(loose && differ_only_in_numbers(names))) {
        throw file_error(label, fmt::format("holds several captures, such as {} and {}; name one",
                                            names.front().string(), names.back().string()));
    }
    return names;
}

} // namespace gr::bca::capture
