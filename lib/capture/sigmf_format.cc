// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/sigmf_json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <openssl/sha.h>

#include <array>
#include <cmath>

namespace gr::bca::capture {
namespace {

using json = nlohmann::ordered_json;

constexpr const char* sigmf_version = "1.2.0";
//! Of the bca: fields, which docs/formats.md defines.
constexpr const char* extension_version = "1.0.0";

//! A file name need not be UTF-8, but JSON must be.
std::string to_text(const json& value)
{
    return value.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

json extensions()
{
    return json::array(
        { json{ { "name", "bca" }, { "version", extension_version }, { "optional", true } } });
}

double to_hundredths(double value) { return std::round(value * 100) / 100; }

void add_symbol_facts(json& object, const symbol_facts& facts)
{
    object["bca:modulation"] = facts.modulation;
    object["bca:symbol_rate"] = facts.symbol_rate;
    object["bca:carrier"] = facts.carrier;
}

json global_object(const sigmf_metadata& metadata)
{
    json global;
    global["core:datatype"] = metadata.type.name();
    global["core:version"] = sigmf_version;
    if (metadata.sample_rate) {
        global["core:sample_rate"] = *metadata.sample_rate;
    }
    if (!metadata.collection.empty()) {
        global["core:collection"] = metadata.collection;
    }
    global["core:description"] = metadata.description;
    global["core:recorder"] = "gr-bca " BCA_VERSION;
    global["core:extensions"] = extensions();
    if (metadata.symbols) {
        add_symbol_facts(global, *metadata.symbols);
    }
    return global;
}

json capture_object(const segment& run, std::uint64_t lost_so_far)
{
    json capture;
    capture["core:sample_start"] = run.start;
    if (lost_so_far > 0) {
        capture["core:global_index"] = std::min(run.start + lost_so_far, highest_index);
    }
    if (run.frequency) {
        capture["core:frequency"] = *run.frequency;
    }
    if (run.time && run.time->is_date()) {
        capture["core:datetime"] = format_datetime(*run.time);
    }
    if (run.calibration) {
        capture["bca:calibration"] = true;
    }
    return capture;
}

json annotation_object(const annotation& note, const sigmf_metadata& metadata)
{
    json object;
    object["core:sample_start"] = note.start;
    object["core:sample_count"] = note.length;
    // Viewers draw an annotation as a box, and so none without these.
    if (metadata.sample_rate) {
        const double centre = piece_at(metadata.segments, note.start)->frequency.value_or(0);
        const double half = *metadata.sample_rate / 2;
        object["core:freq_lower_edge"] = centre - (metadata.type.is_complex ? half : 0);
        object["core:freq_upper_edge"] = centre + half;
    }
    object["core:label"] = note.label;
    if (!note.comment.empty()) {
        object["core:comment"] = note.comment;
    }
    if (note.sinr_db) {
        object["bca:sinr_db"] = to_hundredths(*note.sinr_db);
    }
    if (note.locked_share) {
        object["bca:locked_share"] = *note.locked_share;
    }
    if (note.symbols) {
        add_symbol_facts(object, *note.symbols);
        object["bca:input_offset"] = note.symbols->input_offset;
    }
    return object;
}

} // namespace

std::string format_metadata(const sigmf_metadata& metadata)
{
    json document;
    document["global"] = global_object(metadata);
    document["captures"] = json::array();
    document["annotations"] = json::array();
    std::uint64_t lost_so_far = 0;
    for (const segment& run : metadata.segments) {
        lost_so_far += run.lost;
        document["captures"].push_back(capture_object(run, lost_so_far));
    }
    for (const annotation& note : metadata.annotations) {
        document["annotations"].push_back(annotation_object(note, metadata));
    }
    return to_text(document);
}

std::string format_collection(const sigmf_collection& listing)
{
    json collection;
    collection["core:version"] = sigmf_version;
    if (listing.independent) {
        collection["core:extensions"] = extensions();
        collection["bca:independent"] = true;
    }
    collection["core:streams"] = json::array();
    // SigMF's schema wants pairs, but its text prefers objects and sigmf-python opens nothing else.
    for (const sigmf_stream& stream : listing.streams) {
        collection["core:streams"].push_back(
            json{ { "name", stream.name }, { "hash", stream.hash } });
    }
    return to_text(json{ { "collection", collection } });
}

bool is_utf8(const std::string& text) { return json::parse(to_text(text)) == text; }

std::string sha512(const std::string& text)
{
    std::array<unsigned char, SHA512_DIGEST_LENGTH> digest{};
    SHA512(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace gr::bca::capture
