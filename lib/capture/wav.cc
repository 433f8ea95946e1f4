// SPDX-License-Identifier: GPL-3.0-or-later
// The chunks are walked here because audio libraries trust the size fields, which recorders leave
// stale, and refuse a KiwiSDR's many data chunks.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/little_endian.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace gr::bca::capture {
namespace {

constexpr std::size_t first_chunk = 12;
constexpr std::size_t chunk_header_bytes = 8;
//! RF64 puts this for a size that its ds64 chunk gives, and a writer to a pipe for an unknown one.
constexpr std::uint64_t no_size = std::numeric_limits<std::uint32_t>::max();

//! The auxi chunk of SDRuno and rsp-recorder: two Windows SYSTEMTIMEs, then the frequency.
segment read_auxi(const std::string& bytes)
{
    constexpr std::size_t frequency_offset = 32;
    enum { YEAR, MONTH, WEEKDAY, DAY, HOUR, MINUTE, SECOND, MILLISECOND };
    const auto start = [&](std::size_t field) { return field_at<std::uint16_t>(bytes, 2 * field); };
    segment first;
    first.time = utc_time(start(YEAR), start(MONTH), start(DAY), start(HOUR), start(MINUTE),
                          start(SECOND) + start(MILLISECOND) * 1e-3);
    // A killed recorder leaves the time zero. Anything else is another program's auxi, such as XML.
    const auto frequency = field_at<std::uint32_t>(bytes, frequency_offset);
    if (frequency != 0 && (first.time || start(YEAR) == 0)) {
        first.frequency = frequency;
    }
    return first;
}

class chunk_walker
{
public:
    chunk_walker(const path& name, bool real)
        : d_file(file::open(name)), d_size(d_file.size()), d_real(real),
          d_big_endian(d_file.read(0, 4) == "RIFX")
    {
        d_result.name = name.string();
        d_result.files = { name };
    }

    recording read();

private:
    std::uint64_t number_at(std::uint64_t offset, std::size_t size) const;
    std::string chunk_name(std::uint64_t offset) const;
    void read_format(std::uint64_t start);
    std::uint64_t add_data(std::uint64_t start, std::uint64_t stated);

    file d_file;
    std::uint64_t d_size;
    bool d_real;
    bool d_big_endian;
    recording d_result;
};

std::uint64_t chunk_walker::number_at(std::uint64_t offset, std::size_t size) const
{
    std::string bytes = d_file.read(offset, size);
    if (d_big_endian) {
        std::reverse(bytes.begin(), bytes.end());
    }
    bytes.resize(sizeof(std::uint64_t));
    return field_at<std::uint64_t>(bytes, 0);
}

//! Empty if no chunk starts there.
std::string chunk_walker::chunk_name(std::uint64_t offset) const
{
    const std::string name = d_file.read(offset, 4);
    const bool is_name = std::all_of(name.begin(), name.end(), [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == ' ' || letter == '_';
    });
    return is_name && offset + chunk_header_bytes <= d_size ? name : "";
}

recording chunk_walker::read()
{
    std::uint64_t rf64_data_size = no_size;
    std::uint64_t offset = first_chunk;
    bool has_gps_times = false;
    for (std::string name; !(name = chunk_name(offset)).empty();) {
        const std::uint64_t start = offset + chunk_header_bytes;
        std::uint64_t size = number_at(offset + 4, 4);
        if (name == "fmt " && d_result.tracks.empty()) {
            read_format(start);
        } else if (name == "ds64") {
            rf64_data_size = number_at(start + 8, 8);
        } else if (name == "auxi") {
            d_result.segments = { read_auxi(
                d_file.read(start, std::min<std::uint64_t>(size, signature_bytes))) };
        } else if (name == "data" && !d_result.tracks.empty()) {
            size = add_data(start, size == no_size ? rf64_data_size : size);
        } else if (size > d_size - start) {
            break;
        }
        has_gps_times |= name == "kiwi";
        offset = start + size + size % 2;
    }
    if (d_result.length() == 0) {
        throw file_error(d_result.name, "a WAV file that holds no samples, or is damaged");
    }
    if (offset < d_size) {
        d_result.notes.push_back(fmt::format("{}: the last {} bytes are no chunk and are left out",
                                             d_result.name, d_size - offset));
    }
    if (has_gps_times) {
        d_result.notes.push_back(d_result.name + ": its GPS times are not used, so its start and "
                                                 "any gaps are unknown");
    }
    return std::move(d_result);
}

void chunk_walker::read_format(std::uint64_t start)
{
    enum { PCM = 1, IEEE_FLOAT = 3, EXTENSIBLE = 0xfffe };
    std::uint64_t coding = number_at(start, 2);
    coding = coding == EXTENSIBLE ? number_at(start + 24, 2) : coding;
    const std::uint64_t channels = number_at(start + 2, 2);
    const auto bits = static_cast<int>((number_at(start + 14, 2) + 7) / 8 * 8);
    if (!(coding == PCM && bits >= 8 && bits <= 32) &&
        !(coding == IEEE_FLOAT && (bits == 32 || bits == 64))) {
        throw file_error(d_result.name,
                         "a compressed WAV file; only PCM and floating point can be read");
    }
    const number_kind integer = bits == 8 ? number_kind::UNSIGNED : number_kind::SIGNED;
    const datatype type{ !d_real && channels % 2 == 0, coding == PCM ? integer : number_kind::FLOAT,
                         bits, d_big_endian && bits > 8 };
    d_result.tracks.push_back(
        { type, checked_channels(d_result.name, channels / type.numbers_per_sample()), {} });
    d_result.format = type.is_complex ? "WAV with I and Q in turn" : "WAV";
    d_result.sample_rate =
        checked_sample_rate(d_result.name, static_cast<double>(number_at(start + 4, 4)));
}

//! Returns the chunk's true size.
std::uint64_t chunk_walker::add_data(std::uint64_t start, std::uint64_t stated)
{
    track& samples = d_result.tracks.front();
    const std::uint64_t present = d_size - start;
    std::uint64_t bytes = std::min(stated, present);
    d_result.note_if_short(d_result.name, stated == no_size ? 0 : stated, present);

    // What follows is a chunk if it fits in the file, as that is or as the RIFF header says it was.
    const std::uint64_t next = start + bytes + bytes % 2;
    const bool chunk_follows =
        !chunk_name(next).empty() &&
        next + number_at(next + 4, 4) <= std::max(d_size - chunk_header_bytes, number_at(4, 4));
    if (next < d_size && !chunk_follows && samples.extents.empty()) {
        d_result.notes.push_back(d_result.name + ": the header lacks the true length, as after a "
                                                 "killed recorder; reading to the end of the file");
        bytes = present;
    }
    d_result.note_left_over(d_result.name, samples.append(0, start, bytes));
    return bytes;
}

} // namespace

bool is_wav(const std::string& signature)
{
    constexpr std::size_t form_offset = 8;
    const std::string container = signature.substr(0, 4);
    return (container == "RIFF" || container == "RIFX" || container == "RF64") &&
           signature.find("WAVE", form_offset) == form_offset;
}

recording read_wav(const path& name, bool real) { return chunk_walker(name, real).read(); }

} // namespace gr::bca::capture
