// SPDX-License-Identifier: GPL-3.0-or-later
// NumPy's .npy files, after numpy.lib.format.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/little_endian.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace gr::bca::capture {
namespace {

//! NumPy's own bound.
constexpr std::uint32_t max_header_bytes = 10000;

//! The words of a value in the header, which is a Python dictionary.
std::istringstream value_of(const std::string& header, const std::string& key, char end)
{
    std::string text = header.substr(std::min(header.find(key), header.size()));
    text = text.substr(0, text.find(end)).erase(0, key.size());
    std::replace_if(
        text.begin(), text.end(),
        [](char mark) { return std::string("'\":(,").find(mark) != std::string::npos; }, ' ');
    return std::istringstream(text);
}

//! From a description such as <c8.
std::optional<datatype> stored_type(const std::string& header)
{
    char order = 0;
    char kind = 0;
    unsigned short bytes = 0;
    value_of(header, "descr", ',') >> order >> kind >> bytes;
    return parse_datatype(
        (kind == 'c' ? fmt::format("cf{}", 4 * bytes) : fmt::format("r{}{}", kind, 8 * bytes)) +
        (order == '>' ? "_be" : "_le"));
}

} // namespace

bool is_npy(const std::string& signature) { return signature.rfind("\x93NUMPY", 0) == 0; }

recording read_npy(const path& name)
{
    recording result;
    result.name = name.string();
    result.format = "NumPy array";
    result.files = { name };

    const file stored = file::open(name);
    const std::string lead = stored.read(0, signature_bytes);
    const bool version_1 = field_at<std::uint8_t>(lead, 6) == 1;
    const std::uint64_t header_start = version_1 ? 10 : 12;
    const std::uint32_t header_bytes =
        version_1 ? field_at<std::uint16_t>(lead, 8) : field_at<std::uint32_t>(lead, 8);
    const std::string header = stored.read(header_start, std::min(header_bytes, max_header_bytes));

    const auto type = stored_type(header);
    std::vector<std::uint64_t> shape;
    auto sizes = value_of(header, "shape", ')');
    for (std::uint64_t size = 0; sizes >> size;) {
        shape.push_back(size);
    }
    if (!type || shape.empty() || shape.size() > 2 || header.size() < header_bytes) {
        throw file_error(result.name, "not an array of antennas by samples in a type that can be "
                                      "read; save one with two axes, as complex64 or float32");
    }
    shape.resize(2, 1);
    const bool rows_are_antennas = shape[0] <= shape[1];
    const int channels = checked_channels(result.name, std::min(shape[0], shape[1]));
    const bool by_columns = header.find("True") != std::string::npos; // fortran_order
    const bool interleaved = rows_are_antennas == by_columns;

    result.tracks.assign(interleaved ? 1 : channels, { *type, interleaved ? channels : 1, {} });
    const std::uint64_t size = stored.size();
    std::uint64_t offset = header_start + header_bytes;
    for (track& each : result.tracks) {
        const std::uint64_t bytes =
            std::min(std::max(shape[0], shape[1]), size) * each.frame_bytes();
        each.append(0, offset, std::min(bytes, size - std::min(offset, size)));
        offset += bytes;
    }
    result.note_if_short(result.name, offset, size);
    if (offset < size) {
        result.notes.push_back(fmt::format("{}: the {} bytes after its first array are left out",
                                           result.name, size - offset));
    }
    return result;
}

} // namespace gr::bca::capture
