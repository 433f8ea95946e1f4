// SPDX-License-Identifier: GPL-3.0-or-later
// The frames of KrakenSDR's Heimdall firmware, after its iq_header.h, rebuffer.c and delay_sync.py.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/little_endian.h"

#include <gnuradio/bca/settings.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gr::bca::capture {
namespace {

constexpr std::size_t header_bytes = 1024;
constexpr const char* sync_word = "\x5a\xb9\xf7\x2b";
constexpr std::uint32_t data_type = 0;
constexpr std::uint32_t last_type = 4;
constexpr datatype complex64{};
constexpr double millisecond = 1e-3;
//! Seconds by which a busy host may stamp a frame late.
constexpr double host_jitter = 0.1;

struct frame {
    frame(const std::string& bytes, std::uint64_t at)
        : offset(at), has_header(bytes.size() == header_bytes && is_heimdall(bytes)),
          type(field_at<std::uint32_t>(bytes, 4)), channels(field_at<std::uint32_t>(bytes, 28)),
          frequency(field_at<std::uint64_t>(bytes, 40)),
          sample_rate(field_at<std::uint64_t>(bytes, 56)),
          length(field_at<std::uint32_t>(bytes, 64)), end_ms(field_at<std::uint64_t>(bytes, 72)),
          index(field_at<std::uint32_t>(bytes, 84)), bit_depth(field_at<std::uint32_t>(bytes, 100)),
          in_step(field_at<std::uint32_t>(bytes, 236) != 0)
    {
    }

    bool is_plausible() const
    {
        return has_header && type <= last_type && channels >= 1 && channels <= max_inputs;
    }
    std::uint64_t channel_bytes() const { return length * complex64.sample_bytes(); }
    std::uint64_t end() const { return offset + header_bytes + channels * channel_bytes(); }
    double seconds() const
    {
        return static_cast<double>(length) / static_cast<double>(sample_rate);
    }
    timestamp start_time() const
    {
        return timestamp{ end_ms / 1000, 0 } +
               (static_cast<double>(end_ms % 1000) * millisecond - seconds());
    }

    std::size_t file_index = 0;
    std::uint64_t offset;
    bool has_header;
    std::uint32_t type;
    std::uint32_t channels;
    std::uint64_t frequency;
    std::uint64_t sample_rate;
    std::uint64_t length;
    std::uint64_t end_ms;
    std::uint32_t index;
    std::uint32_t bit_depth;
    bool in_step;
    bool ends_cleanly = false; //!< at the next header or the end of the file
};

frame frame_at(const file& stored, std::uint64_t offset)
{
    return { stored.read(offset, header_bytes), offset };
}

//! Heimdall's recorder writes its zeroed receive buffer after each payload.
std::uint64_t skip_zeros(const file& stored, std::uint64_t offset)
{
    for (std::string bytes; (bytes = stored.read(offset, header_bytes)).rfind('\0', 0) == 0;) {
        offset += std::min(bytes.find_first_not_of('\0'), bytes.size());
    }
    return offset;
}

//! The first header from there on, or the end of the file.
std::uint64_t find_header(const file& stored, std::uint64_t offset)
{
    constexpr std::size_t window = 1 << 16;
    for (std::string bytes; (bytes = stored.read(offset, window)).size() >= header_bytes;) {
        const std::size_t found = bytes.find(sync_word);
        if (found != std::string::npos && frame_at(stored, offset + found).is_plausible()) {
            return offset + found;
        }
        offset += std::min(found, window - header_bytes) + 1;
    }
    return stored.size();
}

//! Appends the whole frames of the recording's last file, and notes what lies between them.
void list_frames(recording& result, std::vector<frame>& frames)
{
    const file stored = file::open(result.files.back());
    const std::string name = stored.name().string();
    const std::uint64_t size = stored.size();
    std::uint64_t damaged = 0;
    for (std::uint64_t offset = skip_zeros(stored, 0); offset < size;) {
        frame found = frame_at(stored, offset);
        found.file_index = result.files.size() - 1;
        if (found.is_plausible() && found.length > 0 && found.bit_depth != 0 &&
            found.bit_depth != complex64.bits && frames.empty()) {
            throw file_error(name, fmt::format("its frames hold {}-bit samples; only the complex "
                                               "floats of Heimdall's output can be read",
                                               found.bit_depth));
        }
        const bool fits = found.is_plausible() && found.end() <= size;
        const std::uint64_t after = fits ? skip_zeros(stored, found.end()) : offset;
        found.ends_cleanly = fits && (after == size || frame_at(stored, after).has_header);
        // A frame that was cut short has the next one's header in what should be its payload.
        const std::uint64_t next = found.ends_cleanly ? after : find_header(stored, offset + 1);
        if (fits && next >= found.end()) {
            frames.push_back(found);
            offset = after;
        }
        if (frames.size() > max_frames) {
            throw file_error(name, fmt::format("a capture may have at most {} frames", max_frames));
        }
        damaged += next - offset;
        offset = next;
    }
    if (damaged > 0) {
        result.notes.push_back(
            fmt::format("{}: {} bytes are no whole frame and are left out", name, damaged));
    }
}

template <typename Unwanted>
void leave_out(recording& result, std::vector<frame>& frames, const char* what, Unwanted unwanted)
{
    const auto rest = std::remove_if(frames.begin(), frames.end(), unwanted);
    if (rest != frames.end()) {
        result.notes.push_back(fmt::format("{} are left out: {}", what, frames.end() - rest));
    }
    frames.erase(rest, frames.end());
}

/*!
 * The index is exact if all that is missing is data frames. But it counts the shorter frames of
 * other types too, and misses those that were dropped before it was set. Then the time decides.
 */
std::uint64_t samples_between(const frame& earlier, const frame& later)
{
    const std::uint64_t missing = later.index > earlier.index ? later.index - earlier.index - 1 : 0;
    const double by_time = later.start_time() - earlier.start_time() - earlier.seconds();
    const double tolerance = std::max(later.seconds() / 2, missing > 0 ? millisecond : host_jitter);
    const bool index_holds =
        earlier.end_ms == 0 ||
        std::abs(by_time - static_cast<double>(missing) * later.seconds()) < tolerance;
    return index_holds ? missing * later.length
                       : samples_in(by_time, static_cast<double>(later.sample_rate));
}

void append(recording& result, const frame& next, const frame* previous)
{
    const std::string name = result.files[next.file_index].string();
    result.sample_rate = checked_sample_rate(name, static_cast<double>(next.sample_rate));
    if (previous != nullptr &&
        (next.channels != previous->channels || next.sample_rate != previous->sample_rate)) {
        throw file_error(name, fmt::format("a frame has {} channels at a sample rate of {} S/s, "
                                           "but those before it have {} at {} S/s",
                                           next.channels, next.sample_rate, previous->channels,
                                           previous->sample_rate));
    }
    result.tracks.resize(next.channels, track{ complex64, 1, {} });
    const std::uint64_t lost = previous != nullptr ? samples_between(*previous, next) : 0;
    if (previous == nullptr || lost > 0 || next.index != previous->index + 1 ||
        next.frequency != previous->frequency) {
        result.add_segment({ result.length(), lost,
                             checked_frequency(name, static_cast<double>(next.frequency)),
                             next.end_ms != 0 ? std::optional(next.start_time()) : std::nullopt });
    }
    for (std::size_t k = 0; k < next.channels; ++k) {
        result.tracks[k].append(next.file_index,
                                next.offset + header_bytes + k * next.channel_bytes(),
                                next.channel_bytes());
    }
}

} // namespace

bool is_heimdall(const std::string& signature) { return signature.rfind(sync_word, 0) == 0; }

recording read_heimdall(const std::vector<path>& names)
{
    recording result;
    result.name = names.front().string();
    result.format = "Heimdall frames";
    std::vector<frame> frames;
    for (const path& name : names) {
        result.files.push_back(name);
        list_frames(result, frames);
    }
    leave_out(result, frames, "calibration and other frames without data",
              [](const frame& each) { return each.type != data_type || each.length == 0; });
    if (frames.empty()) {
        throw file_error(result.name, "holds no whole data frame");
    }
    // A length that is too short would mix up the channels.
    const std::uint64_t usual_length =
        std::max_element(frames.begin(), frames.end(), [](const frame& a, const frame& b) {
            return !a.ends_cleanly && b.ends_cleanly;
        })->length;
    leave_out(result, frames, "frames with a damaged length",
              [&](const frame& each) { return !each.ends_cleanly && each.length != usual_length; });
    const auto out_of_step = [](const frame& each) { return !each.in_step; };
    if (std::all_of(frames.begin(), frames.end(), out_of_step)) {
        result.notes.push_back(result.name + ": no frame says that its channels are in step, so "
                                             "their offsets may change from frame to frame");
    } else {
        leave_out(result, frames, "frames whose channels are not in step", out_of_step);
    }
    for (std::size_t k = 0; k < frames.size(); ++k) {
        append(result, frames[k], k > 0 ? &frames[k - 1] : nullptr);
    }
    return result;
}

} // namespace gr::bca::capture
