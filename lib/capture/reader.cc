// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/reader.h"

#include "capture/error.h"
#include "capture/formats.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

//! A pipe is taken as bare samples, so headers would pass for samples and shift the channels.
void refuse_header(const std::string& name, const std::byte* bytes, std::size_t count)
{
    const std::string signature(reinterpret_cast<const char*>(bytes),
                                std::min(count, signature_bytes));
    if (is_wav(signature) || is_heimdall(signature) || is_meta_sink(signature) ||
        is_npy(signature)) {
        throw file_error(name, "it starts with a header, but a pipe must hold bare samples; "
                               "save it as a file, and name that");
    }
}

} // namespace

reader::reader(recording source) : d_source(std::move(source)), d_cursors(d_source.tracks.size())
{
    for (std::size_t k = 0; k < d_cursors.size(); ++k) {
        cursor& at = d_cursors[k];
        at.file_index = d_source.tracks[k].extents.front().file;
        file first = file::open(d_source.files[at.file_index]);
        if (d_source.tracks[k].length() == unknown_length) {
            at.pipe.emplace(std::move(first));
        } else {
            at.opened = std::move(first);
        }
    }
    set_offsets(std::vector<int>(d_source.channels()));
}

void reader::set_offsets(const std::vector<int>& offsets)
{
    d_length = unknown_length;
    d_end.reset();
    auto next = offsets.begin();
    for (std::size_t k = 0; k < d_cursors.size(); ++k) {
        const track& from = d_source.tracks[k];
        cursor& at = d_cursors[k];
        at.lags.assign(next, next + from.channels);
        next += from.channels;
        at.skip = *std::min_element(at.lags.begin(), at.lags.end());
        std::for_each(at.lags.begin(), at.lags.end(), [&](std::size_t& lag) { lag -= at.skip; });
        at.longest_lag = *std::max_element(at.lags.begin(), at.lags.end());
        if (!at.pipe) {
            d_length = std::min(
                d_length,
                from.length() - std::min<std::uint64_t>(from.length(), at.skip + at.longest_lag));
        }
    }
}

template <typename Sample>
std::size_t reader::read(std::uint64_t start, Sample* const* channels, std::size_t count)
{
    const std::size_t asked = count;
    count = std::min<std::uint64_t>(count, d_length - std::min(start, d_length));
    Sample* const* next_channels = channels;
    for (std::size_t k = 0; k < d_source.tracks.size() && count > 0; ++k) {
        const cursor& at = d_cursors[k];
        count = std::max(fetch(k, start + at.skip, count + at.longest_lag), at.longest_lag) -
                at.longest_lag;
        deinterleave(k, next_channels, count);
        next_channels += d_source.tracks[k].channels;
    }
    if (count < asked) {
        d_end = start + count;
    }
    blank_calibration(start, channels, count);
    return count;
}

std::size_t reader::fetch(std::size_t track_index, std::uint64_t start, std::size_t count)
{
    const track& from = d_source.tracks[track_index];
    const std::size_t frame = from.frame_bytes();
    cursor& at = d_cursors[track_index];
    d_stored.resize(std::max(d_stored.size(), count * frame));
    if (at.pipe) {
        const std::size_t bytes =
            at.pipe->read(start * frame, d_stored.data(), count * frame, d_keep_waiting);
        if (start == 0) {
            refuse_header(from.name, d_stored.data(), bytes);
        }
        return bytes / frame;
    }
    auto piece = piece_at(from.extents, start);
    for (std::size_t done = 0; done < count; ++piece) {
        const std::uint64_t skip = start + done - piece->start;
        const std::size_t step = std::min<std::uint64_t>(count - done, piece->length - skip);
        fetch_extent(at, *piece, skip * frame, &d_stored[done * frame], step * frame);
        done += step;
    }
    return count;
}

void reader::fetch_extent(
    cursor& at, const extent& piece, std::uint64_t skip, std::byte* bytes, std::size_t count) const
{
    if (at.file_index != piece.file) {
        at.opened = file::open(d_source.files[piece.file]);
        at.file_index = piece.file;
    }
    if (at.opened->read(piece.offset + skip, bytes, count) != count) {
        throw file_error(at.opened->name().string(), "it became shorter while it was being read");
    }
}

template <typename Sample>
void reader::deinterleave(std::size_t track_index, Sample* const* channels, std::size_t count)
{
    const track& from = d_source.tracks[track_index];
    const cursor& at = d_cursors[track_index];
    const std::size_t stride = from.channels;
    const std::size_t numbers = stride * from.type.numbers_per_sample();
    if (stride == 1) {
        decode(from.type, d_stored.data(), count * numbers, reinterpret_cast<float*>(channels[0]));
        return;
    }
    // Each channel passes over the tile, so it has to stay in the first-level cache.
    constexpr std::size_t tile_numbers = 4096;
    const std::size_t tile = tile_numbers / numbers;
    d_decoded.resize(tile_numbers);
    const auto* samples = reinterpret_cast<const Sample*>(d_decoded.data());
    const std::size_t frames = count + at.longest_lag;
    for (std::size_t first = 0; first < frames; first += tile) {
        const std::size_t end = std::min(first + tile, frames);
        decode(from.type, &d_stored[first * from.frame_bytes()], (end - first) * numbers,
               d_decoded.data());
        for (std::size_t channel = 0; channel < stride; ++channel) {
            const std::size_t lag = at.lags[channel];
            Sample* out = channels[channel];
            for (std::size_t n = std::max(first, lag); n < std::min(end, count + lag); ++n) {
                out[n - lag] = samples[(n - first) * stride + channel];
            }
        }
    }
}

template <typename Sample>
void reader::blank_calibration(std::uint64_t start,
                               Sample* const* channels,
                               std::size_t count) const
{
    const auto last = d_source.segments.end();
    const std::uint64_t end = start + count;
    for (auto run = piece_at(d_source.segments, start); run != last && run->start < end; ++run) {
        if (run->calibration) {
            const std::uint64_t from = std::max(run->start, start) - start;
            const std::uint64_t to = (run + 1 == last ? end : std::min(run[1].start, end)) - start;
            std::for_each(channels, channels + d_source.channels(), [&](Sample* channel) {
                std::fill(channel + from, channel + to, Sample{});
            });
        }
    }
}

std::vector<std::string> reader::notes() const
{
    recording noted;
    noted.notes = d_source.notes;
    std::string left_out;
    const std::uint64_t end = d_end.value_or(d_length);
    for (std::size_t k = 0; end != unknown_length && k < d_cursors.size(); ++k) {
        const track& from = d_source.tracks[k];
        const cursor& at = d_cursors[k];
        const std::uint64_t held =
            at.pipe ? at.pipe->bytes_received() / from.frame_bytes() : from.length();
        if (held > at.skip + end) {
            left_out += fmt::format("{}{} of {}", left_out.empty() ? "" : ", ",
                                    held - at.skip - end, from.name);
        } else if (at.pipe) {
            noted.note_left_over(from.name, at.pipe->bytes_received() % from.frame_bytes());
        }
    }
    if (!left_out.empty()) {
        const bool aligned = std::any_of(d_cursors.begin(), d_cursors.end(), [](const cursor& at) {
            return at.skip + at.longest_lag > 0;
        });
        noted.notes.push_back(
            fmt::format("{}one channel ends sooner, so last samples are left out: {}",
                        aligned ? "once aligned, " : "", left_out));
    }
    return noted.notes;
}

template std::size_t reader::read(std::uint64_t, std::complex<float>* const*, std::size_t);
template std::size_t reader::read(std::uint64_t, float* const*, std::size_t);

} // namespace gr::bca::capture
