// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/error.h"
#include "capture/sigmf_json.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <functional>

namespace gr::bca::capture {
namespace {

using nlohmann::json;

//! A JSON object whose fields are checked as they are read. A null field counts as absent.
class fields
{
public:
    fields(const std::string& file, const std::string& name, const json& object)
        : d_file(file), d_object(object)
    {
        if (!object.is_object()) {
            refuse(name, "an object", object);
        }
    }

    const std::string& file() const { return d_file; }

    bool has(const char* key) const { return find(key) != nullptr; }

    fields object(const char* key) const { return { d_file, key, required(key) }; }

    const json& required(const char* key) const
    {
        const json* value = find(key);
        if (value == nullptr) {
            throw file_error(d_file, std::string(key) + " is missing");
        }
        return *value;
    }

    const json& array(const char* key) const
    {
        static const json empty = json::array();
        const json* value = find(key, &json::is_array, "an array");
        return value != nullptr ? *value : empty;
    }

    std::string text(const char* key) const
    {
        const json* value = find(key, &json::is_string, "a string");
        return value != nullptr ? value->get<std::string>() : "";
    }

    bool flag(const char* key) const
    {
        const json* value = find(key, &json::is_boolean, "true or false");
        return value != nullptr && value->get<bool>();
    }

    std::optional<double> number(const char* key) const
    {
        const json* value = find(key, &json::is_number, "a number");
        return value != nullptr ? std::optional(value->get<double>()) : std::nullopt;
    }

    std::optional<std::uint64_t> count(const char* key) const
    {
        const auto value = number(key);
        if (!value) {
            return std::nullopt;
        }
        if (*value < 0 || *value >= static_cast<double>(highest_index) ||
            *value != std::floor(*value)) {
            refuse(key, "a whole number from 0 to 2^63", *find(key));
        }
        return find(key)->get<std::uint64_t>();
    }

    [[noreturn]] void refuse(const std::string& key, const char* expected, const json& value) const
    {
        constexpr std::size_t longest_quote = 60;
        const std::string found = value.is_structured()
                                      ? std::string("an ") + value.type_name()
                                      : value.dump(-1, ' ', true).substr(0, longest_quote);
        throw file_error(d_file, key + " must be " + expected + ", not " + found);
    }

private:
    const json* find(const char* key) const
    {
        const auto found = d_object.find(key);
        return found == d_object.end() || found->is_null() ? nullptr : &*found;
    }

    const json* find(const char* key, bool (json::*is_right)() const, const char* expected) const
    {
        const json* value = find(key);
        if (value != nullptr && !(value->*is_right)()) {
            refuse(key, expected, *value);
        }
        return value;
    }

    const std::string& d_file;
    const json& d_object;
};

json parse_json(const std::string& file, const std::string& text)
{
    try {
        return json::parse(text);
    } catch (const json::exception& error) {
        // The library's message starts with its own code and ends with raw bytes of the file.
        std::string cause = error.what();
        cause = cause.substr(cause.find("] ") + 2);
        throw file_error(file,
                         "not valid JSON in UTF-8: " + cause.substr(0, cause.find("; last read")));
    }
}

void read_global(const fields& global, sigmf_metadata& metadata)
{
    const json& type_name = global.required("core:datatype");
    const auto type = parse_datatype(global.text("core:datatype"));
    if (!type) {
        global.refuse("core:datatype", "a SigMF datatype such as cf32_le", type_name);
    }
    metadata.type = *type;
    metadata.channels =
        checked_channels(global.file(), global.count("core:num_channels").value_or(1));
    if (const auto rate = global.number("core:sample_rate")) {
        metadata.sample_rate = checked_sample_rate(global.file(), *rate);
    }
    metadata.dataset = global.text("core:dataset");
    if (metadata.dataset.find('/') != std::string::npos) {
        global.refuse("core:dataset", "a file name without a folder", metadata.dataset);
    }
    metadata.trailing_bytes = global.count("core:trailing_bytes").value_or(0);
}

//! Null unless it is there. Samples can be read without an extension, so none is ever refused.
const json& member(const json& object, const char* key)
{
    static const json none;
    return object.contains(key) ? object[key] : none;
}

std::optional<position> to_position(const json& cartesian_point)
{
    const json& point = member(cartesian_point, "point");
    const bool known = point.is_array() && point.size() == 3 &&
                       std::all_of(point.begin(), point.end(), std::mem_fn(&json::is_number));
    return known ? std::optional(point.get<position>()) : std::nullopt;
}

std::vector<position> read_geometry(const json& object)
{
    std::vector<position> antennas;
    for (const json& element : member(object, "spatial:element_geometry")) {
        const auto place = to_position(element);
        if (!place) {
            return {};
        }
        antennas.push_back(*place);
    }
    return antennas;
}

spatial_facts read_spatial_facts(const json& capture)
{
    spatial_facts facts;
    facts.antennas = read_geometry(capture);
    if (const json& offset = member(capture, "spatial:phase_offset"); offset.is_number()) {
        facts.phase_offsets = { offset.get<double>() };
    }
    const json& calibration = member(capture, "spatial:calibration");
    if (const json& azimuth = member(member(calibration, "bearing"), "azimuth");
        azimuth.is_number()) {
        facts.calibration_azimuth = azimuth.get<double>();
    }
    facts.calibration_position = to_position(member(calibration, "cal_geometry"));
    return facts;
}

segment read_segment(const fields& capture, sigmf_metadata& metadata)
{
    segment result;
    result.start = capture.count("core:sample_start").value_or(0);
    if (const auto frequency = capture.number("core:frequency")) {
        result.frequency = checked_frequency(capture.file(), *frequency);
    }
    if (const std::string datetime = capture.text("core:datetime"); !datetime.empty()) {
        result.time = parse_datetime(datetime);
        metadata.has_unreadable_time |= !result.time;
    }
    result.calibration = capture.flag("krakensdr:noise_source") ||
                         capture.flag("bca:calibration") || capture.has("spatial:calibration");
    return result;
}

void read_captures(const fields& document, sigmf_metadata& metadata)
{
    std::uint64_t lost_so_far = 0;
    for (const json& entry : document.array("captures")) {
        const fields capture(document.file(), "each of captures", entry);
        segment next = read_segment(capture, metadata);
        next.spatial = read_spatial_facts(entry);
        if (!metadata.segments.empty() && next.start < metadata.segments.back().start) {
            throw file_error(document.file(), "captures must be sorted by core:sample_start");
        }
        if (const auto index = capture.count("core:global_index")) {
            const std::uint64_t lost = *index - std::min(*index, next.start);
            next.lost = lost - std::min(lost, lost_so_far);
            lost_so_far = lost;
        }
        metadata.segments.push_back(next);
        metadata.header_bytes.push_back(capture.count("core:header_bytes").value_or(0));
    }
}

//! A part of a split recording may count its samples from the start of the whole.
void remove_offset(std::uint64_t offset, std::vector<segment>& segments)
{
    if (!segments.empty() && segments.front().start >= offset) {
        for (segment& each : segments) {
            each.start -= offset;
        }
    }
}

sigmf_stream read_stream(const fields& collection, const json& entry)
{
    if (entry.is_array() && entry.size() == 2 && entry[0].is_string() && entry[1].is_string()) {
        return { entry[0].get<std::string>(), entry[1].get<std::string>() };
    }
    const fields stream(collection.file(), "each of core:streams, if no [name, hash] pair,", entry);
    stream.required("name");
    return { stream.text("name"), stream.text("hash") };
}

} // namespace

sigmf_metadata parse_metadata(const std::string& file, const std::string& text)
{
    const json root = parse_json(file, text);
    const fields document(file, "the metadata", root);
    const fields global = document.object("global");
    sigmf_metadata metadata;
    read_global(global, metadata);
    read_captures(document, metadata);
    remove_offset(global.count("core:offset").value_or(0), metadata.segments);
    return metadata;
}

sigmf_collection parse_collection(const std::string& file, const std::string& text)
{
    const json root = parse_json(file, text);
    const fields collection = fields(file, "the collection", root).object("collection");
    const json& entries = collection.array("core:streams");
    checked_channels(file, entries.size());
    std::vector<sigmf_stream> streams;
    for (const json& entry : entries) {
        streams.push_back(read_stream(collection, entry));
    }
    return { streams, read_geometry(root["collection"]), collection.flag("bca:independent") };
}

} // namespace gr::bca::capture
