// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/recording.h"

#include "capture/error.h"

#include <gnuradio/bca/settings.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gr::bca::capture {
namespace {

//! Rates this close are one rate that was rounded differently on its way to text.
constexpr double rate_tolerance = 1e-9;

void require_alike(const recording& whole, const recording& part)
{
    if (part.is_complex() != whole.is_complex()) {
        throw file_error(part.name,
                         fmt::format("holds {} samples, unlike {}",
                                     part.is_complex() ? "complex" : "real", whole.name));
    }
    if (whole.sample_rate && part.sample_rate &&
        std::abs(*part.sample_rate / *whole.sample_rate - 1) > rate_tolerance) {
        throw file_error(part.name,
                         fmt::format("its sample rate is {} S/s, but that of {} is {} S/s",
                                     *part.sample_rate, whole.name, *whole.sample_rate));
    }
}

bool same_history(const track& first, const track& second)
{
    return std::equal(first.segments.begin(), first.segments.end(), second.segments.begin(),
                      second.segments.end(), [](const segment& a, const segment& b) {
                          return a.start == b.start && a.lost == b.lost &&
                                 a.frequency == b.frequency && a.calibration == b.calibration;
                      });
}

void add_channels(recording& whole, recording part)
{
    require_alike(whole, part);
    if (!whole.sample_rate) {
        whole.sample_rate = part.sample_rate;
    }
    for (track& added : part.tracks) {
        for (extent& piece : added.extents) {
            piece.file += whole.files.size();
        }
        whole.tracks.push_back(std::move(added));
    }
    whole.files.insert(whole.files.end(), part.files.begin(), part.files.end());
    whole.unpacked.insert(whole.unpacked.end(), part.unpacked.begin(), part.unpacked.end());
    whole.notes.insert(whole.notes.end(), part.notes.begin(), part.notes.end());
    checked_channels(part.name, whole.channels());
}

//! Each recording of an array states its own phase, and may state only its own position.
void gather_spatial_facts(recording& whole)
{
    std::vector<position> own_positions;
    for (const track& each : whole.tracks) {
        if (!each.segments.empty()) {
            const std::vector<position>& stated = each.segments.front().spatial.antennas;
            own_positions.insert(own_positions.end(), stated.begin(), stated.end());
        }
    }
    const auto channels = static_cast<std::size_t>(whole.channels());
    for (const auto& stated : { own_positions, whole.segments.front().spatial.antennas }) {
        whole.antennas = stated.size() == channels ? stated : whole.antennas;
    }
    whole.antennas.resize(whole.antennas.size() == channels ? channels : 0);

    for (segment& run : whole.segments) {
        std::vector<double> offsets;
        for (const track& each : whole.tracks) {
            const segment& own = each.segments.empty() ? run : *piece_at(each.segments, run.start);
            const std::vector<double>& stated = own.spatial.phase_offsets;
            offsets.insert(offsets.end(), each.channels, stated.empty() ? 0 : stated.front());
        }
        const bool any = offsets != std::vector<double>(channels);
        run.spatial.phase_offsets = any ? offsets : std::vector<double>();
    }
}

} // namespace

std::uint64_t track::length() const
{
    return extents.empty() ? 0 : extents.back().start + extents.back().length;
}

std::uint64_t track::append(std::size_t file, std::uint64_t offset, std::uint64_t bytes)
{
    const std::uint64_t samples = bytes / frame_bytes();
    if (samples > 0) {
        extents.push_back({ file, offset, length(), samples });
    }
    return bytes % frame_bytes();
}

int recording::channels() const
{
    int count = 0;
    for (const track& each : tracks) {
        count += each.channels;
    }
    return count;
}

std::uint64_t recording::length() const
{
    std::uint64_t shortest = tracks.empty() ? 0 : unknown_length;
    for (const track& each : tracks) {
        shortest = std::min(shortest, each.length());
    }
    return shortest;
}

void recording::add_segment(segment next)
{
    if (segments.back().start == next.start) {
        next.lost += segments.back().lost;
        segments.pop_back();
    }
    segments.push_back(next);
}

void recording::note_left_over(const std::string& file, std::uint64_t bytes)
{
    if (bytes > 0) {
        notes.push_back(fmt::format("{}: the last sample is cut off; {} {} left out", file, bytes,
                                    bytes == 1 ? "byte is" : "bytes are"));
    }
}

void recording::note_if_short(const std::string& file, std::uint64_t stated, std::uint64_t present)
{
    if (stated > present) {
        notes.push_back(fmt::format("{}: it is cut off, {} bytes short of what its header says",
                                    file, stated - present));
    }
}

recording stack(std::vector<recording> parts)
{
    for (recording& part : parts) {
        if (part.length() == 0) {
            throw file_error(part.name, "holds no samples");
        }
        for (track& each : part.tracks) {
            each.name = each.name.empty() ? part.name : each.name;
            if (parts.size() > 1 && each.segments.empty()) {
                each.segments = part.segments;
            }
        }
    }
    recording whole = std::move(parts.front());
    for (std::size_t k = 1; k < parts.size(); ++k) {
        add_channels(whole, std::move(parts[k]));
    }
    return whole;
}

recording stack_files(std::vector<recording> parts)
{
    for (const recording& part : parts) {
        // Such files could as well follow each other in time as lie side by side.
        if (parts.size() > 1 && part.channels() > 1) {
            throw file_error(part.name, fmt::format("holds {} channels, so it is a capture of its "
                                                    "own; name it alone",
                                                    part.channels()));
        }
    }
    return stack(std::move(parts));
}

void merge_segments(recording& whole)
{
    const track& first = whole.tracks.front();
    for (const track& each : whole.tracks) {
        if (!same_history(first, each)) {
            whole.notes.push_back(fmt::format("{}: its frequency or gaps differ from those of {}, "
                                              "which are used for all channels",
                                              each.name, first.name));
        }
    }
    if (!first.segments.empty()) {
        whole.segments = first.segments;
    }
    while (whole.segments.back().start >= whole.length()) {
        whole.segments.pop_back();
    }
    gather_spatial_facts(whole);
    for (track& each : whole.tracks) {
        each.segments = {};
    }
}

std::uint64_t samples_in(double seconds, double sample_rate)
{
    const double samples = std::round(seconds * sample_rate);
    return samples > 0 && samples < static_cast<double>(highest_index)
               ? static_cast<std::uint64_t>(samples)
               : 0;
}

int checked_channels(const std::string& file, std::uint64_t channels)
{
    if (channels < 1 || channels > max_inputs) {
        throw file_error(file, fmt::format("{} channels; a capture may have from 1 to {}", channels,
                                           max_inputs));
    }
    return static_cast<int>(channels);
}

double checked_sample_rate(const std::string& file, double rate)
{
    if (!(rate >= lowest_sample_rate && rate <= highest_frequency)) {
        throw file_error(file,
                         fmt::format("the sample rate must be from {:g} to {:g} S/s, not {:g}",
                                     lowest_sample_rate, highest_frequency, rate));
    }
    return rate;
}

double checked_frequency(const std::string& file, double frequency)
{
    if (!(std::abs(frequency) <= highest_frequency)) {
        throw file_error(file, fmt::format("the frequency must be at most {:g} Hz, not {:g}",
                                           highest_frequency, frequency));
    }
    return frequency;
}

void validate_tuning(double sample_rate, double frequency)
{
    try {
        checked_sample_rate("bad setting", sample_rate == 0 ? lowest_sample_rate : sample_rate);
        checked_frequency("bad setting", frequency);
    } catch (const file_error& error) {
        throw std::invalid_argument(error.what());
    }
}

} // namespace gr::bca::capture
