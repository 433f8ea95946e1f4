// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/block_log.h"
#include "capture/draft.h"
#include "capture/sigmf_json.h"

#include <map>

namespace gr::bca::capture {

annotation to_annotation(const transmission& heard);

//! What one of a separator's ports carried.
struct source_history {
    std::string name; //!< of its recording
    std::vector<transmission> transmissions;

    transmission altogether() const;
};

/*!
 * Writes streams of floats as a SigMF collection. Every failure throws file_error.
 *
 * If the names include a log, the streams are a separator's ports: one that only ever gives zeros
 * gets no files, and the zeros of the others take no room on disk.
 */
class writer
{
public:
    writer(output_names names, std::size_t num_streams, bool is_complex, bool overwrite);

    std::uint64_t length() const { return d_length; }
    const recording& written() const { return d_written; }

    //! Of a separator's ports that were used, in the order of their names.
    std::vector<source_history> sources() const;

    // These apply from the next sample.
    void start_segment(segment next);
    void start_block(std::size_t stream, const verdict& said);
    //! SigMF has one rate for a whole recording, so a later one can only be annotated.
    void set_sample_rate(double rate);

    void describe(std::size_t stream, std::string text)
    {
        d_streams[stream].description = std::move(text);
    }
    void annotate(std::size_t stream, annotation note)
    {
        d_streams[stream].annotations.push_back(std::move(note));
    }

    //! Appends samples first to first + count of every stream.
    void write(const void* const* streams, std::size_t first, std::size_t count);

    //! Makes the files a valid collection of all that was written. Writing may go on afterwards.
    void commit();
    //! Earlier output stays until this is told to publish the new.
    draft& place() { return d_draft; }

private:
    struct stream_state {
        std::optional<file> data;
        std::size_t number = 0; //!< in the names of its files
        std::string description;
        std::vector<annotation> annotations;
    };

    void create_data_file(std::size_t stream);
    path file_name(std::size_t stream, const char* suffix) const;
    std::vector<annotation> annotations(std::size_t stream) const;
    sigmf_stream write_metadata(std::size_t stream) const;
    void write_collection() const;

    output_names d_names;
    draft d_draft;
    datatype d_type;
    recording d_written; //!< its rate and segments

    double d_latest_rate = 0;
    std::vector<stream_state> d_streams;
    std::map<std::size_t, std::size_t> d_streams_by_number; //!< those that have files
    std::optional<block_log> d_log;
    std::uint64_t d_length = 0;
};

} // namespace gr::bca::capture
