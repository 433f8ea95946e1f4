// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/error.h"
#include "capture/formats.h"

#include <cstdio>

namespace gr::bca::capture {
namespace {

//! What a file's name says about its contents.
struct name_facts {
    std::optional<datatype> type;
    std::optional<int> channels;
    std::optional<double> sample_rate;
    segment first;
};

//! WavViewDX's convention, which rsp-recorder follows: iq_pcm16_ch2_cf800000_sr2000000_dt...
std::optional<name_facts> read_wavviewdx_name(const path& name)
{
    const std::string text = lower_case(name.filename().string());
    const char* start = text.c_str() + std::min(text.find("iq_pcm16_ch"), text.size());
    unsigned channels = 0;
    unsigned long long frequency = 0;
    unsigned long long rate = 0;
    int year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
    char zone = 0;
    // NOLINTNEXTLINE(cert-err34-c): the field widths rule out overflow
    const int fields =
        std::sscanf(start, "iq_pcm16_ch%4u_cf%12llu_sr%12llu_dt%4d%2d%2d-%2d%2d%2d%c", &channels,
                    &frequency, &rate, &year, &month, &day, &hour, &minute, &second, &zone);
    if (fields < 3) {
        return std::nullopt;
    }
    name_facts facts;
    facts.type = parse_datatype("ci16_le");
    facts.channels = checked_channels(name.string(), channels);
    facts.sample_rate = checked_sample_rate(name.string(), static_cast<double>(rate));
    facts.first.frequency = checked_frequency(name.string(), static_cast<double>(frequency));
    if (zone == 'z') { // otherwise it is local time in a zone that the name does not give
        facts.first.time = utc_time(year, month, day, hour, minute, second);
    }
    return facts;
}

name_facts read_name(const path& name)
{
    name_facts facts = read_wavviewdx_name(name).value_or(name_facts{});
    if (!facts.type && name.has_extension()) {
        facts.type = parse_datatype(suffix_of(name).substr(1));
    }
    return facts;
}

} // namespace

recording read_headerless(const path& name, const read_settings& settings, bool only_file)
{
    recording result;
    result.name = name == standard_input ? "standard input" : name.string();
    result.format = headerless;
    result.files = { name };

    const name_facts facts = read_name(name);
    const auto type = settings.format.empty() ? facts.type : parse_datatype(settings.format);
    if (!type) {
        throw settings_error(result.name,
                             "neither a header nor the name gives the sample type; say it with "
                             "--format (sc16 for UHD, fc32 for GNU Radio, cu8 for rtl_sdr)");
    }
    result.sample_rate = facts.sample_rate;
    result.segments = { facts.first };

    track samples{ *type,
                   facts.channels.value_or(only_file ? std::max(settings.channels, 1) : 1),
                   {} };
    if (is_pipe(name)) {
        samples.extents.push_back({ 0, 0, 0, unknown_length });
    } else {
        result.note_left_over(result.name, samples.append(0, 0, file::open(name).size()));
    }
    result.tracks.push_back(std::move(samples));
    return result;
}

} // namespace gr::bca::capture
