// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/start_times.h"

#include "capture/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

//! Of the shortest file. With rounded times, files that follow each other seem to overlap a little.
constexpr double least_overlap = 0.1;

std::optional<timestamp> start_of(const track& channel)
{
    const bool stated = !channel.segments.empty() && channel.length() != unknown_length;
    return stated ? channel.segments.front().time : std::nullopt;
}

//! The samples that a channel holds of its first `elapsed`, of which some may have been lost.
std::uint64_t held_of(const track& channel, std::uint64_t elapsed)
{
    for (const segment& run : channel.segments) {
        if (run.start > 0 && run.start < elapsed) {
            elapsed -= std::min(run.lost, elapsed - run.start);
        }
    }
    return std::min(elapsed, channel.length());
}

//! Removes the pieces that end before a sample, and counts the starts of the rest from there.
template <typename Piece>
void count_from(std::vector<Piece>& pieces, std::uint64_t sample)
{
    pieces.erase(pieces.begin(), piece_at(pieces, sample));
    for (Piece& piece : pieces) {
        piece.start -= std::min(piece.start, sample);
    }
}

void drop_start(track& channel, std::uint64_t count, timestamp new_start)
{
    const std::uint64_t within = count - piece_at(channel.extents, count)->start;
    count_from(channel.extents, count);
    channel.extents.front().offset += within * channel.frame_bytes();
    channel.extents.front().length -= within;
    count_from(channel.segments, count);
    channel.segments.front().lost = 0;
    channel.segments.front().time = new_start;
}

} // namespace

void align_start_times(recording& whole, std::optional<double> sample_rate)
{
    const track* latest = nullptr;
    for (const track& channel : whole.tracks) {
        if (start_of(channel) && (!latest || *start_of(channel) - *start_of(*latest) > 0)) {
            latest = &channel;
        }
    }
    const auto shortest = static_cast<double>(whole.length());
    for (track& channel : whole.tracks) {
        const auto start = start_of(channel);
        // A date cannot be compared with a radio's own clock.
        if (!start || start->is_date() != start_of(*latest)->is_date()) {
            continue;
        }
        const double early = *start_of(*latest) - *start;
        const std::string fact = fmt::format("it starts {:.9g} s before {}", early, latest->name);
        if (early > 0 && !sample_rate) {
            throw settings_error(channel.name, fact + "; give --sample-rate to align them");
        }
        const std::uint64_t count = held_of(channel, samples_in(early, sample_rate.value_or(0)));
        if (static_cast<double>(channel.length() - count) < least_overlap * shortest) {
            throw file_error(channel.name,
                             fact + ", so they follow each other and are not antennas of one "
                                    "capture; name one, or give --ignore-times if a clock was off");
        }
        if (count > 0) {
            drop_start(channel, count, *start_of(*latest));
            whole.notes.push_back(fmt::format("{}: {}, so its first {} samples are left out",
                                              channel.name, fact, count));
        }
    }
}

} // namespace gr::bca::capture
