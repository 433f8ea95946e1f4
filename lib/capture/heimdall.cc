// SPDX-License-Identifier: GPL-3.0-or-later
// The frames of KrakenSDR's Heimdall firmware, after its iq_header.h.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/little_endian.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

constexpr std::size_t header_bytes = 1024;
constexpr std::uint32_t sync_word = 0x2bf7b95a;
constexpr std::uint32_t data_frame = 0;
constexpr datatype complex64{};

struct frame_header {
    explicit frame_header(const std::string& bytes)
        : type(field_at<std::uint32_t>(bytes, 4)), channels(field_at<std::uint32_t>(bytes, 28)),
          frequency(field_at<std::uint64_t>(bytes, 40)),
          sample_rate(field_at<std::uint64_t>(bytes, 56)),
          length(field_at<std::uint32_t>(bytes, 64)), unix_ms(field_at<std::uint64_t>(bytes, 72)),
          index(field_at<std::uint32_t>(bytes, 84)), bit_depth(field_at<std::uint32_t>(bytes, 100))
    {
    }

    std::uint64_t channel_bytes() const { return length * complex64.sample_bytes(); }
    std::uint64_t frame_bytes() const { return header_bytes + channels * channel_bytes(); }

    std::uint32_t type;
    std::uint32_t channels;
    std::uint64_t frequency;
    std::uint64_t sample_rate;
    std::uint64_t length;
    std::uint64_t unix_ms;
    std::uint32_t index;
    std::uint32_t bit_depth;
};

class frame_joiner
{
public:
    void add_file(const path& name);
    recording finish();

private:
    void check(const std::string& name, const frame_header& frame) const;
    void add_data(std::uint64_t payload_offset, const frame_header& frame);
    void start_segment(const frame_header& frame);

    recording d_result;
    std::optional<frame_header> d_previous; //!< the last data frame
    std::size_t d_frames = 0;
    std::size_t d_skipped = 0;
};

void frame_joiner::add_file(const path& name)
{
    const file stored = file::open(name);
    const std::uint64_t size = stored.size();
    d_result.files.push_back(name);
    for (std::uint64_t offset = 0; offset < size;) {
        const std::string bytes = stored.read(offset, header_bytes);
        // Heimdall's recorder writes its zeroed receive buffer after each payload.
        if (bytes.rfind('\0', 0) == 0) {
            offset += std::min(bytes.find_first_not_of('\0'), bytes.size());
            continue;
        }
        if (!is_heimdall(bytes)) {
            d_result.notes.push_back(
                fmt::format("{}: the last {} bytes are no frame and are left out", name.string(),
                            size - offset));
            return;
        }
        const frame_header frame(bytes);
        if (bytes.size() == header_bytes) {
            check(name.string(), frame);
        }
        if (bytes.size() < header_bytes || frame.frame_bytes() > size - offset) {
            d_result.notes.push_back(
                fmt::format("{}: the last frame is cut off; {} bytes are left out", name.string(),
                            size - offset));
            return;
        }
        if (frame.type == data_frame && frame.length > 0) {
            add_data(offset + header_bytes, frame);
        } else {
            ++d_skipped;
        }
        offset += frame.frame_bytes();
    }
}

void frame_joiner::check(const std::string& name, const frame_header& frame) const
{
    checked_channels(name, frame.channels);
    if (d_frames + d_skipped == max_frames) {
        throw file_error(name, fmt::format("a capture may have at most {} frames", max_frames));
    }
    if (frame.length > 0 && frame.bit_depth != 0 && frame.bit_depth != complex64.bits) {
        throw file_error(name, fmt::format("its frames hold {}-bit samples; only the complex "
                                           "floats of Heimdall's output can be read",
                                           frame.bit_depth));
    }
    if (frame.type != data_frame || frame.length == 0) {
        return;
    }
    checked_sample_rate(name, static_cast<double>(frame.sample_rate));
    checked_frequency(name, static_cast<double>(frame.frequency));
    if (d_previous &&
        (frame.channels != d_previous->channels || frame.sample_rate != d_previous->sample_rate)) {
        throw file_error(name, fmt::format("a frame has {} channels at a sample rate of {} S/s, "
                                           "but those before it have {} at {} S/s",
                                           frame.channels, frame.sample_rate, d_previous->channels,
                                           d_previous->sample_rate));
    }
}

void frame_joiner::add_data(std::uint64_t payload_offset, const frame_header& frame)
{
    d_result.tracks.resize(frame.channels, track{ complex64, 1, {} });
    d_result.sample_rate = frame.sample_rate;
    if (!d_previous || frame.index != d_previous->index + 1 ||
        frame.frequency != d_previous->frequency) {
        start_segment(frame);
    }
    for (track& channel : d_result.tracks) {
        channel.append(d_result.files.size() - 1, payload_offset, frame.channel_bytes());
        payload_offset += frame.channel_bytes();
    }
    d_previous = frame;
    ++d_frames;
}

// The index tells what is missing. The time is the host's, and jitters from frame to frame.
void frame_joiner::start_segment(const frame_header& frame)
{
    constexpr std::uint64_t ms_per_second = 1000;
    segment next;
    next.start = d_result.length();
    if (d_previous && frame.index > d_previous->index) {
        next.lost = (frame.index - d_previous->index - 1) * frame.length;
    }
    next.frequency = frame.frequency;
    if (frame.unix_ms != 0) {
        next.time = timestamp{ frame.unix_ms / ms_per_second, 0 } +
                    static_cast<double>(frame.unix_ms % ms_per_second) / ms_per_second;
    }
    d_result.add_segment(next);
}

recording frame_joiner::finish()
{
    d_result.name = d_result.files.front().string();
    d_result.format = "Heimdall frames";
    if (d_frames == 0) {
        throw file_error(d_result.name, "holds no whole data frame");
    }
    if (d_skipped > 0) {
        d_result.notes.push_back(
            fmt::format("calibration and other frames without data are left out: {}", d_skipped));
    }
    return std::move(d_result);
}

} // namespace

bool is_heimdall(const std::string& signature)
{
    return field_at<std::uint32_t>(signature, 0) == sync_word;
}

recording read_heimdall(const std::vector<path>& names)
{
    frame_joiner joiner;
    for (const path& name : names) {
        joiner.add_file(name);
    }
    return joiner.finish();
}

} // namespace gr::bca::capture
