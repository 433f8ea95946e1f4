// SPDX-License-Identifier: GPL-3.0-or-later
// The files of GNU Radio's file meta sink, after its file_meta_sink_impl.cc.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/pmt_bytes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::bca::capture {
namespace {

constexpr std::size_t fixed_header_bytes = 149;
//! The extra dictionary holds the last value of each tag, so this is generous.
constexpr std::uint64_t max_header_bytes = 1 << 20;
//! Items after which the sink starts a new segment, unless it is told otherwise.
constexpr std::uint64_t default_segment_length = 1000000;

struct header {
    datatype type;
    std::uint64_t item_bytes = 0;
    double sample_rate = 0;
    timestamp time;
    std::optional<double> frequency;
    std::uint64_t size = 0; //!< of this header with its extra dictionary
    std::uint64_t data_bytes = 0;
    std::uint64_t start = 0; //!< the index of its first sample
};

datatype stored_type(const file& stored, long code, bool is_complex)
{
    using kind = number_kind;
    // gr::blocks::gr_file_types: byte, short, int, long, long long, float, double.
    constexpr std::array<int, 7> bits{ 8, 16, 32, 32, 64, 32, 64 };
    constexpr long first_float = 5;
    const datatype type{ is_complex, code < first_float ? kind::SIGNED : kind::FLOAT,
                         bits.at(code) };
    if (!parse_datatype(type.name())) {
        throw file_error(stored.name().string(), "64-bit integers are not supported");
    }
    return type;
}

//! Nothing if the file ends within the header. Throws std::logic_error if it is damaged.
std::optional<header> parse_header(const file& stored, std::uint64_t offset)
{
    const std::string fixed = stored.read(offset, fixed_header_bytes);
    if (fixed.size() < fixed_header_bytes) {
        return std::nullopt;
    }
    const pmt::pmt_t fields = deserialize_checked(fixed);
    const auto field = [&](const char* key) {
        return pmt::dict_ref(fields, pmt::mp(key), pmt::PMT_NIL);
    };
    header result;
    result.type = stored_type(stored, pmt::to_long(field("type")), pmt::to_bool(field("cplx")));
    result.item_bytes = pmt::to_uint64(field("size"));
    result.sample_rate = pmt::to_double(field("rx_rate"));
    result.time = timestamp{ pmt::to_uint64(pmt::tuple_ref(field("rx_time"), 0)), 0 } +
                  pmt::to_double(pmt::tuple_ref(field("rx_time"), 1));
    result.size = pmt::to_uint64(field("strt"));
    result.data_bytes = pmt::to_uint64(field("bytes"));
    if (result.size < fixed_header_bytes || result.size > max_header_bytes) {
        throw std::invalid_argument("impossible header size");
    }
    const std::string extra = stored.read(offset + fixed.size(), result.size - fixed.size());
    if (fixed.size() + extra.size() < result.size) {
        return std::nullopt;
    }
    if (!extra.empty()) {
        const auto frequency =
            pmt::dict_ref(deserialize_checked(extra), pmt::mp("rx_freq"), pmt::PMT_NIL);
        if (pmt::is_number(frequency)) {
            result.frequency = checked_frequency(stored.name().string(), pmt::to_double(frequency));
        }
    }
    return result;
}

//! Nothing if it is cut off or damaged.
std::optional<header> read_header(const file& stored, std::uint64_t offset)
{
    try {
        return parse_header(stored, offset);
    } catch (const std::logic_error&) {
        return std::nullopt;
    }
}

/*!
 * The sink applies its relative_rate to rx_rate tags and to its clock, but not to the rate that it
 * was made with. So without such a tag, only the time that a full segment took tells the true rate.
 */
std::optional<double> rate_by_clock(const std::vector<header>& headers)
{
    const auto longest = std::max_element(headers.begin(), headers.end(), [](auto& a, auto& b) {
        return a.data_bytes < b.data_bytes;
    });
    // A full segment always has a header after it.
    if (longest->data_bytes == headers.back().data_bytes) {
        return std::nullopt;
    }
    const std::uint64_t length = longest->data_bytes / longest->item_bytes;
    const double seconds = longest[1].time - longest->time;
    const auto takes = [&](double time) { return std::abs(time / seconds - 1) < 1e-9; };
    const auto again = std::find_if(longest + 1, headers.end(), [&](const header& each) {
        return each.data_bytes == longest->data_bytes;
    });
    // One segment alone could as well have been ended by the rx_time tag of an overflow.
    const bool is_full = again != headers.end()
                             ? takes(again[1].time - again->time)
                             : length == default_segment_length || longest->time - timestamp{} == 0;
    const double rate = static_cast<double>(length) / seconds;
    if (seconds <= 0 || !is_full ||
        std::abs(seconds * longest->sample_rate - static_cast<double>(length)) < 0.5) {
        return std::nullopt;
    }
    const double last_digit =
        std::pow(10, 10 - std::floor(std::log10(rate))); // the rest is rounding
    return std::round(rate * last_digit) / last_digit;
}

class header_joiner
{
public:
    header_joiner(const path& data, const path& headers)
        : d_data(file::open(data)), d_headers(file::open(headers)), d_inline(data == headers)
    {
        d_result.name = data.string();
        d_result.format = "GNU Radio file meta sink";
        d_result.files = { data, headers };
    }

    recording read();

private:
    void start(const header& first);
    void follow(const header& previous, const header& next);
    std::uint64_t
    data_bytes(const header& current, std::uint64_t data_offset, std::uint64_t next_header);

    file d_data;
    file d_headers;
    bool d_inline;
    recording d_result;
};

recording header_joiner::read()
{
    std::uint64_t header_offset = 0;
    std::uint64_t data_offset = 0;
    std::vector<header> headers;
    while (auto current = read_header(d_headers, header_offset)) {
        if (headers.size() == max_frames) {
            throw file_error(d_result.name,
                             fmt::format("a file may have at most {} headers", max_frames));
        }
        current->start = d_result.length();
        if (headers.empty()) {
            start(*current);
        } else if (const header& first = headers.front();
                   current->sample_rate != first.sample_rate ||
                   current->item_bytes != first.item_bytes ||
                   current->type.name() != first.type.name()) {
            throw file_error(
                d_result.name,
                fmt::format("the sample rate or type changes at sample {}", current->start));
        }
        headers.push_back(*current);

        header_offset += current->size;
        data_offset = d_inline ? header_offset : data_offset;
        const std::uint64_t bytes = data_bytes(*current, data_offset, header_offset);
        d_result.note_left_over(d_result.name,
                                d_result.tracks.front().append(0, data_offset, bytes));
        data_offset += bytes;
        header_offset = d_inline ? data_offset : header_offset;
        if (bytes < current->data_bytes) {
            break;
        }
    }
    if (headers.empty()) {
        throw file_error(
            d_headers.name().string(),
            std::string("its file meta sink header is damaged") +
                (d_inline ? "" : "; move it away and give --format and --sample-rate"));
    }
    if (const auto rate = rate_by_clock(headers)) {
        d_result.notes.push_back(
            fmt::format("{}: its header says {} S/s, but its times show {} S/s, "
                        "as with a relative rate; the latter is used",
                        d_result.name, *d_result.sample_rate, *rate));
        d_result.sample_rate = checked_sample_rate(d_result.name, *rate);
    }
    for (std::size_t k = 1; k < headers.size(); ++k) {
        follow(headers[k - 1], headers[k]);
    }
    if (data_offset < d_data.size()) {
        d_result.notes.push_back(
            fmt::format("{}: the last {} bytes have no whole header and are left out",
                        d_result.name, d_data.size() - data_offset));
    }
    return std::move(d_result);
}

//! A killed run leaves its last header at 0 bytes, though samples follow.
std::uint64_t header_joiner::data_bytes(const header& current,
                                        std::uint64_t data_offset,
                                        std::uint64_t next_header)
{
    const std::uint64_t present = d_data.size() - std::min(data_offset, d_data.size());
    if (current.data_bytes == 0 && present > 0 &&
        !is_meta_sink(d_headers.read(next_header, signature_bytes))) {
        d_result.notes.push_back(d_result.name + ": the last header lacks its length, as after a "
                                                 "killed run; reading to the end of the file");
        return present;
    }
    d_result.note_if_short(d_result.name, current.data_bytes, present);
    return std::min(current.data_bytes, present);
}

void header_joiner::start(const header& first)
{
    if (first.item_bytes % first.type.sample_bytes() != 0) {
        throw file_error(d_result.name, fmt::format("items of {} bytes cannot hold {} samples",
                                                    first.item_bytes, first.type.name()));
    }
    const int channels =
        checked_channels(d_result.name, first.item_bytes / first.type.sample_bytes());
    d_result.tracks.push_back({ first.type, channels, {} });
    d_result.sample_rate = checked_sample_rate(d_result.name, first.sample_rate);
    d_result.add_segment({ 0, 0, first.frequency, first.time, false });
}

void header_joiner::follow(const header& previous, const header& next)
{
    // The sink moves its clock on when a segment is full, but not when a tag ends one. Any other
    // time came from an rx_time tag.
    const double rate = *d_result.sample_rate;
    const double step = (next.time - previous.time) * rate;
    const bool new_time = std::abs(step) >= 0.5 &&
                          std::abs(step - static_cast<double>(next.start - previous.start)) >= 0.5;
    if (!new_time && next.frequency == previous.frequency) {
        return;
    }
    const segment& last = d_result.segments.back();
    const timestamp expected = *last.time + static_cast<double>(next.start - last.start) / rate;
    const timestamp time = new_time ? next.time : expected;
    d_result.add_segment(
        { next.start, samples_in(time - expected, rate), next.frequency, time, false });
}

} // namespace

bool is_meta_sink(const std::string& signature)
{
    // A dictionary starts with a list cell (9 since GNU Radio 3.9, else 7), a pair and a symbol.
    const bool dictionary =
        signature.rfind("\x09\x07\x02", 0) == 0 || signature.rfind("\x07\x07\x02", 0) == 0;
    return dictionary && signature.find("rx_rate") < fixed_header_bytes;
}

recording read_meta_sink(const path& data, const path& headers)
{
    return header_joiner(data, headers).read();
}

} // namespace gr::bca::capture
