// SPDX-License-Identifier: GPL-3.0-or-later
#include "excerpt.h"

#include <algorithm>

namespace gr::bca::cli {
namespace {

constexpr std::size_t most_stretches = 8;
//! Over all channels and stretches: 32 MiB, which is measured in about a second.
constexpr std::size_t most_samples = 1 << 22;

struct range {
    std::uint64_t start;
    std::uint64_t length;
};

//! Where the receiver listened to the antennas on its first frequency.
std::vector<range> listening_ranges(const capture::reader& source)
{
    const std::vector<capture::segment>& runs = source.source().segments;
    std::vector<range> ranges;
    std::optional<double> frequency;
    for (std::size_t k = 0; k < runs.size() && runs[k].start < source.length(); ++k) {
        if (runs[k].calibration) {
            continue;
        }
        if (frequency && runs[k].frequency != frequency) {
            break;
        }
        frequency = runs[k].frequency;
        const std::uint64_t end =
            k + 1 < runs.size() ? std::min(runs[k + 1].start, source.length()) : source.length();
        ranges.push_back({ runs[k].start, end - runs[k].start });
    }
    return ranges;
}

template <typename Sample>
void append(capture::reader& source, range wanted, frontend::stretch& channels)
{
    std::vector<Sample> samples(channels.size() * wanted.length);
    std::vector<Sample*> rows;
    for (std::size_t k = 0; k < channels.size(); ++k) {
        rows.push_back(&samples[k * wanted.length]);
    }
    const std::size_t count = source.read(wanted.start, rows.data(), wanted.length);
    for (std::size_t k = 0; k < channels.size(); ++k) {
        channels[k].insert(channels[k].end(), rows[k], rows[k] + count);
    }
}

//! `wanted` counts the samples of the ranges as if they lay end to end.
frontend::stretch
read_within(capture::reader& source, const std::vector<range>& ranges, range wanted)
{
    frontend::stretch channels(source.source().channels());
    for (const range& each : ranges) {
        const std::uint64_t skip = std::min(wanted.start, each.length);
        const range piece{ each.start + skip, std::min(wanted.length, each.length - skip) };
        if (piece.length > 0) {
            (source.source().is_complex() ? append<frontend::sample> : append<float>)(source, piece,
                                                                                      channels);
        }
        wanted = { wanted.start - skip, wanted.length - piece.length };
    }
    return channels;
}

} // namespace

std::vector<frontend::stretch> read_stretches(capture::reader& source, std::size_t length)
{
    const std::vector<range> ranges = listening_ranges(source);
    std::uint64_t total = 0;
    for (const range& each : ranges) {
        total += each.length;
    }
    const bool is_pipe =
        std::any_of(source.source().tracks.begin(), source.source().tracks.end(),
                    [](const auto& track) { return track.length() == capture::unknown_length; });
    const std::size_t count =
        is_pipe ? 1
                : std::clamp<std::size_t>(most_samples / (length * source.source().channels()), 1,
                                          most_stretches);
    const std::uint64_t step = std::max<std::uint64_t>(total / count, length);

    std::vector<frontend::stretch> stretches;
    for (std::size_t k = 0; k == 0 || (k < count && k * step < total); ++k) {
        stretches.push_back(read_within(source, ranges, { k * step, length }));
    }
    return stretches;
}

frontend::stretch read_stretch(capture::reader& source, std::uint64_t start, std::size_t length)
{
    frontend::stretch channels(source.source().channels());
    append<frontend::sample>(source, { start, length }, channels);
    return channels;
}

frontend::stretch joined(const std::vector<frontend::stretch>& stretches)
{
    frontend::stretch whole(stretches.front().size());
    for (const frontend::stretch& each : stretches) {
        for (std::size_t k = 0; k < whole.size(); ++k) {
            whole[k].insert(whole[k].end(), each[k].begin(), each[k].end());
        }
    }
    return whole;
}

} // namespace gr::bca::cli
