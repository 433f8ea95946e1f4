// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/recording.h"

// SigMF's two JSON documents as plain values, which keeps the JSON library out of headers.
namespace gr::bca::capture {

//! Refusing more keeps a wrong file from filling the memory. It holds some 4 million annotations.
inline constexpr std::uint64_t max_metadata_bytes = 1 << 30;

//! Of a recording of symbols. Samples are those of the sources beside it.
struct symbol_facts {
    std::string modulation;
    double symbol_rate = 0;  //!< symbols a sample
    double carrier = 0;      //!< cycles a sample
    double input_offset = 0; //!< the sample at which the first symbol peaks
};

struct annotation {
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    std::string label;
    std::string comment;
    std::optional<double> sinr_db;
    std::optional<double> locked_share;
    std::optional<symbol_facts> symbols = {};
};

//! A .sigmf-meta file.
struct sigmf_metadata {
    datatype type;

    std::optional<double> sample_rate;
    std::vector<segment> segments;

    // Read but not written.
    int channels = 1;
    std::string dataset;
    std::vector<std::uint64_t> header_bytes; //!< before each segment
    std::uint64_t trailing_bytes = 0;
    bool has_unreadable_time = false;

    // Written but not read.
    std::string description;
    std::string collection; //!< empty if it is in none
    std::optional<symbol_facts> symbols;
    std::vector<annotation> annotations;
};

//! An entry of a .sigmf-collection file.
struct sigmf_stream {
    std::string name;
    std::string hash; //!< the SHA-512 of its metadata file, if given
};

struct sigmf_collection {
    std::vector<sigmf_stream> streams;
    std::vector<position> antennas = {}; //!< empty unless all are known; read but not written
    bool independent = false;            //!< each recording has its own rate and frequency
};

//! These throw file_error, naming `file`.
sigmf_metadata parse_metadata(const std::string& file, const std::string& text);
sigmf_collection parse_collection(const std::string& file, const std::string& text);

std::string format_metadata(const sigmf_metadata& metadata);
std::string format_collection(const sigmf_collection& listing);

//! Whether JSON can hold the text.
bool is_utf8(const std::string& text);

//! In lower-case hexadecimal.
std::string sha512(const std::string& text);

} // namespace gr::bca::capture
