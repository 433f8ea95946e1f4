// SPDX-License-Identifier: GPL-3.0-or-later
// Damaged files must be read or refused: never a crash, a hang, a foreign exception or a
// description that points outside its files. BCA_FUZZ_ROUNDS sets a longer run.
#include "capture/error.h"
#include "capture/open.h"
#include "capture/reader.h"
#include "capture/scratch_folder.h"
#include "capture/sigmf_json.h"

#include <archive.h>
#include <archive_entry.h>
#include <gmock/gmock.h>
#include <pmt/pmt.h>

#include <random>

namespace gr::bca::capture {
namespace {

using namespace std::string_literals;
using test::bytes_of;
using test::scratch_folder;

constexpr int default_rounds = 1500;

const std::string samples(96, '\x11');

const std::string metadata = R"({"global": {"core:datatype": "ci16_le", "core:num_channels": 2,
"core:sample_rate": 1e6, "core:offset": 0, "core:trailing_bytes": 4, "core:dataset": "a.sigmf-data"},
"captures": [{"core:sample_start": 0, "core:header_bytes": 4, "core:frequency": 4e8,
"core:datetime": "2026-10-16T05:15:03.124Z"}, {"core:sample_start": 5, "core:header_bytes": 8,
"core:global_index": 50, "krakensdr:noise_source": true}, {"core:sample_start": 7}]})";

const std::string collection =
    R"({"collection": {"core:streams": [{"name": "a", "hash": "00"}, ["a", "1"]]}})";

std::string heimdall_frame(std::uint32_t index)
{
    std::string header(1024, '\0');
    header.replace(0, 4, bytes_of(0x2bf7b95aU))
        .replace(28, 4, bytes_of(2))
        .replace(40, 8, bytes_of(433000000ULL));
    header.replace(56, 8, bytes_of(2400000ULL))
        .replace(64, 4, bytes_of(6))
        .replace(72, 8, bytes_of(1800000000000ULL));
    return header.replace(84, 4, bytes_of(index)).replace(100, 4, bytes_of(32)) + samples;
}

std::string meta_sink_header(double time, const std::string& extra)
{
    const std::pair<const char*, pmt::pmt_t> fields[] = {
        { "version", pmt::from_long(0) },
        { "rx_rate", pmt::from_double(1e6) },
        { "rx_time", pmt::make_tuple(pmt::from_uint64(7), pmt::from_double(time)) },
        { "size", pmt::from_long(8) },
        { "type", pmt::from_long(5) },
        { "cplx", pmt::PMT_T },
        { "bytes", pmt::from_uint64(samples.size()) },
        { "strt", pmt::from_uint64(149 + extra.size()) },
    };
    pmt::pmt_t header = pmt::make_dict();
    for (const auto& [key, value] : fields) {
        header = pmt::dict_add(header, pmt::mp(key), value);
    }
    return pmt::serialize_str(header) + extra;
}

std::string meta_sink_extra()
{
    const pmt::pmt_t extra = pmt::dict_add(pmt::make_dict(), pmt::mp("rx_freq"), pmt::mp(1e8));
    return pmt::serialize_str(pmt::dict_add(extra, pmt::mp("gains"), pmt::make_f32vector(2, 1)));
}

std::string wav()
{
    const std::string format =
        "fmt " + bytes_of(16) + "\1\0\4\0"s + bytes_of(48000) + bytes_of(384000) + "\10\0\20\0"s;
    const std::string time = bytes_of<short>(2026) + "\1\0\0\0\2\0\3\0\4\0\5\0\6\0"s;
    const std::string auxi = "auxi" + bytes_of(36) + time + time + bytes_of(800000);
    const std::string body = "WAVE" + format + auxi + "data" + bytes_of(96) + samples;
    return "RIFF" + bytes_of(static_cast<int>(body.size())) + body;
}

std::string npy()
{
    const std::string header = "{'descr': '<c8', 'fortran_order': False, 'shape': (2, 6), }\n";
    return "\x93NUMPY\1\0"s + bytes_of(static_cast<short>(header.size())) + header + samples;
}

std::string packed(int format, int filter = ARCHIVE_FILTER_NONE)
{
    std::string bytes(1 << 14, '\0');
    std::size_t used = 0;
    archive* out = archive_write_new();
    archive_write_set_format(out, format);
    archive_write_add_filter(out, filter);
    archive_write_set_bytes_per_block(out, 0);
    archive_write_open_memory(out, bytes.data(), bytes.size(), &used);
    for (const auto& [name, contents] : { std::pair{ "x/a.sigmf-meta", metadata },
                                          { "x/a.sigmf-data", samples },
                                          { "x/c.sigmf-collection", collection } }) {
        archive_entry* entry = archive_entry_new();
        archive_entry_set_pathname(entry, name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, static_cast<la_int64_t>(contents.size()));
        archive_write_header(out, entry);
        archive_write_data(out, contents.data(), contents.size());
        archive_entry_free(entry);
    }
    archive_write_free(out);
    return bytes.substr(0, used);
}

//! Blind changes seldom hit a limit, so these are planted too.
const std::vector<std::string> edge_values{
    "\0\0\0\0"s,
    "\xff\xff\xff\xff",
    "\xff\xff\xff\x7f",
    "\x7f\xf8",
    "\x7f\xf0",
    "\x08",
    "\x0c",
    "\x0a",
    "-",
    "0",
    ".5",
    "e18",
    "e999",
    "9223372036854775",
    "null",
    "[]",
    "{}",
    "\"\"",
    "../",
    "\\u0000",
};

std::string mutated(std::string bytes, std::mt19937& random)
{
    for (auto changes = 1 + random() % 3; changes > 0 && !bytes.empty(); --changes) {
        // Headers matter most, and they come first.
        const std::size_t at =
            random() %
            (random() % 2 == 0 ? std::min<std::size_t>(bytes.size(), 128) : bytes.size());
        const std::string& edge = edge_values[random() % edge_values.size()];
        switch (random() % 8) {
        case 0:
            bytes.resize(at);
            break;
        case 1:
            bytes.erase(at, 1 + random() % 8);
            break;
        case 2:
            bytes.insert(at, edge);
            break;
        case 3:
            bytes.insert(std::min(bytes.find_first_of(",}", at), bytes.size()), edge);
            break;
        case 4:
        case 5:
            bytes.replace(at, edge.size(), edge);
            break;
        default:
            bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8));
        }
    }
    return bytes;
}

template <typename Sample>
void expect_whole(reader& source)
{
    const std::size_t length = source.length();
    std::vector<Sample> buffer(length + 1);
    const std::vector<Sample*> rows(source.source().channels(), buffer.data());
    EXPECT_EQ(source.read(0, rows.data(), length + 1), length);
}

//! Returns whether the file was accepted.
bool read_or_refuse(const std::string& name)
{
    std::optional<recording> opened;
    try {
        opened = open_recording({ name });
    } catch (const file_error&) {
        return false;
    } catch (const settings_error&) {
        return false;
    }
    reader source(*opened);
    opened->is_complex() ? expect_whole<std::complex<float>>(source) : expect_whole<float>(source);

    // What was accepted must come out as metadata that can be read again.
    sigmf_metadata again;
    again.sample_rate = opened->sample_rate;
    again.segments = opened->segments;
    EXPECT_EQ(parse_metadata(name, format_metadata(again)).segments.size(),
              opened->segments.size());
    EXPECT_EQ(opened->segments.front().start, 0U);
    EXPECT_LT(opened->segments.back().start, opened->length());
    return true;
}

void fuzz(const std::string& name, const std::string& valid)
{
    const scratch_folder folder;
    folder.write("a.sigmf-meta", metadata);
    folder.write("a.sigmf-data", samples);
    folder.write("detached.dat", samples + samples);
    ASSERT_TRUE(read_or_refuse(folder.write(name, valid)));

    const char* asked = std::getenv("BCA_FUZZ_ROUNDS");
    const int rounds = asked != nullptr ? std::stoi(asked) : default_rounds;
    int accepted = 0;
    for (int seed = 0; seed < rounds; ++seed) {
        std::mt19937 random(seed);
        SCOPED_TRACE(testing::Message() << "seed " << seed);
        ASSERT_NO_THROW(accepted +=
                        read_or_refuse(folder.write(name, mutated(valid, random))) ? 1 : 0);
    }
    EXPECT_GT(accepted, 0);
    EXPECT_LT(accepted, rounds);
}

TEST(fuzz, sigmf_metadata) { fuzz("a.sigmf-meta", metadata); }
TEST(fuzz, sigmf_collection) { fuzz("c.sigmf-collection", collection); }
TEST(fuzz, sigmf_archive) { fuzz("t.sigmf", packed(ARCHIVE_FORMAT_TAR)); }
TEST(fuzz, sigmf_gz) { fuzz("t.sigmf.gz", packed(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_GZIP)); }
TEST(fuzz, sigmf_zip) { fuzz("t.sigmf.zip", packed(ARCHIVE_FORMAT_ZIP)); }
TEST(fuzz, npy) { fuzz("n.npy", npy()); }
TEST(fuzz, wav) { fuzz("w.wav", wav()); }
TEST(fuzz, heimdall) { fuzz("h.iqf", heimdall_frame(1) + heimdall_frame(3)); }

TEST(fuzz, meta_sink)
{
    const std::string first = meta_sink_header(0, meta_sink_extra());
    const std::string second = meta_sink_header(0.5, meta_sink_extra());
    fuzz("inline.dat", first + samples + second + samples);
    fuzz("detached.dat.hdr", first + second);
}

TEST(damage, a_count_in_a_pmt_is_not_trusted)
{
    const scratch_folder folder;
    for (const std::string& extra :
         { "\x08\xff\xff\xff\xff"s, "\x0c\xff\xff\xff\xff"s, "\x0a\x0b\xff\xff\xff\xff\0"s,
           std::string(500000, '\x07') }) {
        EXPECT_FALSE(read_or_refuse(folder.write("m.dat", meta_sink_header(0, extra) + samples)));
    }
}

TEST(damage, deep_json_does_not_overflow_the_stack)
{
    const std::string deep = std::string(300000, '[') + std::string(300000, ']');
    EXPECT_THROW(parse_metadata("a", R"({"global": {"core:datatype": )" + deep + "}}"), file_error);
}

} // namespace
} // namespace gr::bca::capture
