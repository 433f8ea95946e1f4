// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/writer.h"

#include "capture/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace gr::bca::capture {
namespace {

bool is_silent(const float* numbers, std::size_t count)
{
    if (numbers[0] != 0) {
        return false;
    }
    // Unlike a search, this loop is vectorised, and idle ports pass through it whole.
    int heard = 0;
    for (std::size_t n = 0; n < count; ++n) {
        heard |= static_cast<int>(numbers[n] != 0);
    }
    return heard == 0;
}

} // namespace

annotation to_annotation(const transmission& heard)
{
    return { heard.start,
             heard.end - heard.start,
             heard.locked_samples > 0 ? "transmission" : "unlocked",
             fmt::format("SINR {:.1f} dB, locked for {} of {} samples", heard.sinr_db(),
                         heard.locked_samples, heard.samples),
             heard.sinr_db(),
             heard.locked_share() };
}

transmission source_history::altogether() const
{
    transmission all;
    all.start = transmissions.empty() ? 0 : transmissions.front().start;
    for (const transmission& each : transmissions) {
        all += each;
    }
    return all;
}

writer::writer(output_names names, std::size_t num_streams, bool is_complex, bool overwrite)
    : d_names(std::move(names)), d_draft(d_names, overwrite), d_type{ is_complex },
      d_streams(num_streams)
{
    if (!d_names.log.empty()) {
        d_log.emplace(d_draft.folder() / d_names.log, num_streams);
    }
    for (std::size_t k = 0; k < num_streams; ++k) {
        describe(k, fmt::format("{} {}", d_log ? "Separator port" : "Antenna", k));
        if (!d_log) {
            create_data_file(k);
        }
    }
}

void writer::start_segment(segment next)
{
    next.start = d_length;
    d_written.add_segment(next);
    if (d_log) {
        d_log->set_calibrating(d_length, next.calibration);
    }
}

void writer::start_block(std::size_t stream, const verdict& said)
{
    if (d_log) {
        d_log->start_block(stream, d_length, said);
    }
}

void writer::set_sample_rate(double rate)
{
    if (!d_written.sample_rate || d_length == 0) {
        d_written.sample_rate = rate;
    } else if (rate != d_latest_rate) {
        for (std::size_t k = 0; k < d_streams.size(); ++k) {
            annotate(k, { d_length,
                          1,
                          "new sample rate",
                          fmt::format("{} S/s from here on", rate),
                          {},
                          {} });
        }
    }
    d_latest_rate = rate;
}

void writer::write(const void* const* streams, std::size_t first, std::size_t count)
{
    const std::size_t numbers = d_type.numbers_per_sample();
    const bool calibrating = d_written.segments.back().calibration;
    bool new_files = d_length == 0;
    for (std::size_t k = 0; k < d_streams.size() && count > 0; ++k) {
        const float* samples = static_cast<const float*>(streams[k]) + first * numbers;
        if (d_log && (calibrating || is_silent(samples, count * numbers))) {
            continue;
        }
        if (!d_streams[k].data) {
            create_data_file(k);
            new_files = true;
        }
        if (d_log) {
            d_log->mark_active(k, d_streams[k].number);
        }
        d_streams[k].data->write(d_length * d_type.sample_bytes(), samples,
                                 count * d_type.sample_bytes());
    }
    d_length += count;
    // At once, so that the samples can be read even if the process is killed or the disk fills.
    if (new_files && count > 0) {
        write_collection();
    }
}

void writer::commit()
{
    for (const stream_state& stream : d_streams) {
        if (stream.data) {
            stream.data->resize(d_length * d_type.sample_bytes());
            stream.data->check_written();
        }
    }
    if (d_log) {
        d_log->flush(d_length);
    }
    write_collection();
}

std::vector<source_history> writer::sources() const
{
    std::vector<source_history> all;
    for (const auto& [number, stream] : d_streams_by_number) {
        all.push_back({ d_names.stream(number), d_log.value().transmissions(stream) });
    }
    return all;
}

void writer::create_data_file(std::size_t stream)
{
    d_streams[stream].number = d_names.by_first_use ? d_streams_by_number.size() : stream;
    d_streams[stream].data = file::create(file_name(stream, data_suffix));
    d_streams_by_number[d_streams[stream].number] = stream;
}

path writer::file_name(std::size_t stream, const char* suffix) const
{
    return d_draft.folder() / (d_names.stream(d_streams[stream].number) + suffix);
}

std::vector<annotation> writer::annotations(std::size_t stream) const
{
    std::vector<annotation> all = d_streams[stream].annotations;
    if (d_log) {
        const auto& heard = d_log->transmissions(stream);
        std::transform(heard.begin(), heard.end(), std::back_inserter(all), to_annotation);
    }
    std::stable_sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.start < b.start; });
    return all;
}

sigmf_stream writer::write_metadata(std::size_t stream) const
{
    sigmf_metadata metadata;
    metadata.type = d_type;
    metadata.sample_rate = d_written.sample_rate;
    metadata.segments = d_written.segments;
    metadata.description = d_streams[stream].description;
    metadata.collection = d_names.collection;
    metadata.annotations = annotations(stream);
    const std::string text = format_metadata(metadata);
    if (text.size() > max_metadata_bytes) {
        throw file_error(file_name(stream, meta_suffix).string(),
                         "too many annotations to be read again; record in shorter parts");
    }
    replace_file(file_name(stream, meta_suffix), text);
    return { d_names.stream(d_streams[stream].number), sha512(text) };
}

void writer::write_collection() const
{
    std::vector<sigmf_stream> streams;
    for (const auto& [number, stream] : d_streams_by_number) {
        streams.push_back(write_metadata(stream));
    }
    replace_file(d_draft.folder() / (d_names.collection + collection_suffix),
                 format_collection({ streams }));
}

} // namespace gr::bca::capture
