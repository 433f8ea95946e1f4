// SPDX-License-Identifier: GPL-3.0-or-later
#include "input.h"

#include "capture/error.h"
#include "capture/output_names.h"
#include "excerpt.h"
#include "frontend/offsets.h"
#include "text.h"

#include <fmt/format.h>

namespace gr::bca::cli {
namespace {

//! A later stretch must be this much stronger than the first, which then held no transmission.
constexpr double clearly_stronger = 2;

double power_of(const survey::stretch& channels)
{
    double sum = 0;
    for (const auto& channel : channels) {
        sum += survey::measure_levels(channel).power;
    }
    return sum;
}

frontend::alignment find_offsets(const std::vector<survey::stretch>& stretches, int max_offset)
{
    const survey::stretch* chosen = &stretches.front();
    double to_beat = clearly_stronger * power_of(*chosen);
    for (const survey::stretch& each : stretches) {
        if (const double power = power_of(each); power > to_beat) {
            chosen = &each;
            to_beat = power;
        }
    }
    return frontend::find_offsets(*chosen, max_offset);
}

//! Searches ever longer stretches while some channel shares nothing with the rest.
std::vector<int> find_offsets(capture::reader& source, int max_offset)
{
    for (std::size_t length = frontend::first_length(max_offset);;) {
        const frontend::alignment found = find_offsets(read_stretches(source, length), max_offset);
        const std::size_t longer =
            frontend::next_length(length, max_offset, source.source().channels());
        if (found.strays.empty() || longer == length || length >= source.length()) {
            return found.offsets;
        }
        length = longer;
    }
}

} // namespace

input::input(capture::recording opened, input_options options)
    : d_options(std::move(options)), d_reader(std::make_shared<capture::reader>(std::move(opened))),
      d_offsets(source().channels())
{
    check_selection();
    const std::size_t length = frontend::first_length(aligner_cc::default_max_offset);
    auto stretches = read_stretches(*d_reader, length);
    if (stretches.front().front().empty()) {
        throw capture::file_error(source().name, source().length() == capture::unknown_length
                                                     ? "holds no samples"
                                                     : "holds nothing but calibration");
    }
    if (d_options.max_offset > 0 && source().channels() > 1) {
        d_offsets = find_offsets(*d_reader, d_options.max_offset);
    }
    if (d_offsets != std::vector<int>(d_offsets.size())) {
        d_reader->set_offsets(d_offsets);
        stretches = read_stretches(*d_reader, length);
    }
    d_excerpt = joined(stretches);
}

void input::check_selection() const
{
    if (!d_options.bandwidth) {
        return;
    }
    if (!source().is_complex()) {
        throw capture::settings_error(
            source().name, "--offset and --bandwidth need complex samples, and it holds real ones");
    }
    if (!source().sample_rate) {
        throw capture::settings_error(
            source().name,
            "it does not say its sample rate, which --bandwidth needs; give --sample-rate");
    }
    if (const double half = *source().sample_rate / 2; std::abs(d_options.offset) > half) {
        throw capture::settings_error(
            source().name,
            fmt::format("--offset counts from its centre, and must be within {} of it",
                        with_prefix(half, "Hz")));
    }
}

survey::stretch input::selected() const
{
    return d_options.bandwidth
               ? survey::select_channel(d_excerpt, *source().sample_rate, d_options.offset,
                                        *d_options.bandwidth, selector_removes_dc())
               : d_excerpt;
}

separator_settings input::fitted(separator_settings settings) const
{
    settings.num_inputs = settings.num_outputs = source().channels();
    settings.remove_dc = !d_options.keep_dc && d_options.offset == 0;
    return settings;
}

survey::trial input::try_separator(const separator_settings& settings) const
{
    return source().is_complex() ? survey::try_separator<std::complex<float>>(selected(), settings)
                                 : survey::try_separator<float>(selected(), settings);
}

void check_output(const capture::path& folder, bool force, const capture::recording& source)
{
    const auto names = capture::output_names::of_transmitters(folder);
    for (const capture::path& output : names.existing()) {
        for (const capture::path& name : source.files) {
            std::error_code unlike;
            if (std::filesystem::equivalent(
                    output, name == capture::standard_input ? "/dev/stdin" : name, unlike)) {
                throw capture::file_error(
                    output.string(),
                    "it is an input, which is never overwritten; choose another --output");
            }
        }
    }
    if (!force) {
        names.refuse_existing();
    }
}

} // namespace gr::bca::cli
