// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/datatype.h"
#include "capture/names.h"
#include "capture/timestamp.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::bca::capture {

class file;

//! The length of a pipe.
inline constexpr std::uint64_t unknown_length = std::numeric_limits<std::uint64_t>::max();
//! SigMF's range for a sample rate, and its bound on a frequency, in Hz.
inline constexpr double lowest_sample_rate = 1;
inline constexpr double highest_frequency = 1e12;
//! SigMF's bound on a sample index.
inline constexpr std::uint64_t highest_index = std::numeric_limits<std::int64_t>::max();

//! The format of files that say nothing about their samples.
inline constexpr const char* headerless = "headerless";

//! x, y and z in metres.
using position = std::array<double, 3>;

//! What SigMF's spatial extension says of a segment.
struct spatial_facts {
    std::vector<position> antennas;    //!< empty unless all are known
    std::vector<double> phase_offsets; //!< of each channel, in degrees; empty if none is stated
    //! Where a calibration signal came from, if over the air. In degrees clockwise from the x axis.
    std::optional<double> calibration_azimuth;
    std::optional<position> calibration_position;
};

//! A run of samples without a gap or a change of settings. It lasts until the next one starts.
struct segment {
    std::uint64_t start = 0;
    std::uint64_t lost = 0; //!< samples known to be missing just before it
    std::optional<double> frequency;
    std::optional<timestamp> time; //!< of its first sample, if stated
    bool calibration = false;      //!< the receiver heard its own noise source, not the antennas
    spatial_facts spatial = {};
};

//! Samples that lie side by side in one file.
struct extent {
    std::size_t file = 0;     //!< index into recording::files
    std::uint64_t offset = 0; //!< in bytes
    std::uint64_t start = 0;  //!< the index of its first sample
    std::uint64_t length = 0; //!< in samples
};

//! The last of the sorted segments or extents that starts at or before a sample.
template <typename Piece>
auto piece_at(const std::vector<Piece>& pieces, std::uint64_t sample)
{
    return std::prev(std::partition_point(
        pieces.begin(), pieces.end(), [&](const Piece& piece) { return piece.start <= sample; }));
}

//! One channel, or several that are interleaved by sample.
struct track {
    datatype type;
    int channels = 1;
    std::vector<extent> extents;
    std::string name = {};              //!< for messages
    std::vector<segment> segments = {}; //!< its own, from stack() until merge_segments()

    std::size_t frame_bytes() const { return channels * type.sample_bytes(); }
    std::uint64_t length() const;
    //! Adds the whole samples in a range of bytes, and returns how many bytes are left over.
    std::uint64_t append(std::size_t file, std::uint64_t offset, std::uint64_t bytes);
};

//! Where a capture's samples lie and what is known about them, whatever its format.
struct recording {
    std::string name;        //!< for messages
    std::string format;      //!< for people
    std::vector<path> files; //!< every file that it was read from, metadata included
    std::vector<std::shared_ptr<file>> unpacked; //!< those of them that last only while open
    std::vector<track> tracks;
    std::optional<double> sample_rate;
    std::vector<segment> segments{ segment{} }; //!< in order, the first at sample 0
    std::vector<position> antennas;             //!< where they stand; empty unless all are known
    std::vector<std::string> notes;             //!< what was left out or mended, for the user

    int channels() const;
    bool is_complex() const { return tracks.front().type.is_complex; }
    //! Samples that all channels have, or unknown_length.
    std::uint64_t length() const;

    //! Appends a segment, or replaces the last one if that holds no samples.
    void add_segment(segment next);
    //! Tells the user of a last sample that is cut off, if `bytes` is not 0.
    void note_left_over(const std::string& file, std::uint64_t bytes);
    //! Tells the user if a file holds fewer bytes than its header states.
    void note_if_short(const std::string& file, std::uint64_t stated, std::uint64_t present);
};

//! The channels of all parts side by side. Throws file_error if they do not belong together.
recording stack(std::vector<recording> parts);
//! The same for files that no collection ties together: several must hold one channel each.
recording stack_files(std::vector<recording> parts);

//! Ends the stacking: the first channel's segments stand for all, with a note where others differ.
void merge_segments(recording& whole);

//! The whole samples in a time; 0 if it is negative or no number.
std::uint64_t samples_in(double seconds, double sample_rate);

//! Throws file_error unless a separator could take that many channels.
int checked_channels(const std::string& file, std::uint64_t channels);
//! These throw file_error for a value that SigMF could not hold.
double checked_sample_rate(const std::string& file, double rate);
double checked_frequency(const std::string& file, double frequency);

//! For a caller's values, where 0 means unknown. Throws std::invalid_argument.
void validate_tuning(double sample_rate, double frequency);

} // namespace gr::bca::capture
