// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/error.h"
#include "capture/open.h"
#include "capture/reader.h"
#include "capture/scratch_folder.h"

#include <gmock/gmock.h>

#include <random>

namespace gr::bca::capture {
namespace {

using test::bytes_of;
using test::scratch_folder;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::vector<float>> read_real(reader& source, std::uint64_t start, std::size_t count)
{
    std::vector<std::vector<float>> channels(source.source().channels(), std::vector<float>(count));
    std::vector<float*> rows;
    for (auto& channel : channels) {
        rows.push_back(channel.data());
    }
    count = source.read(start, rows.data(), count);
    for (auto& channel : channels) {
        channel.resize(count);
    }
    return channels;
}

TEST(datetime, survives_a_round_trip_to_the_nanosecond)
{
    for (const char* text : { "2026-10-16T05:15:03.124Z", "2021-06-18T23:17:51.163959Z",
                              "2024-02-29T23:59:59.999999999Z", "1999-12-31T00:00:00.000Z" }) {
        EXPECT_EQ(format_datetime(parse_datetime(text).value()), text);
    }
    EXPECT_EQ(parse_datetime("2001-09-09T01:46:40Z")->seconds, 1000000000U);
    EXPECT_EQ(format_datetime({ 59, 1 - 1e-12 }), "1970-01-01T00:01:00.000Z");
}

TEST(datetime, takes_the_zones_that_recorders_write)
{
    for (const char* text :
         { "2026-01-31T12:00:00.5Z", "2026-01-31T12:00:00.5", "2026-01-31 12:00:00.500+00:00",
           "2026-01-31T17:30:00.5+05:30", "2026-01-31t04:00:00.5-0800" }) {
        EXPECT_EQ(format_datetime(parse_datetime(text).value()), "2026-01-31T12:00:00.500Z")
            << text;
    }
    for (const char* text : { "2026-02-30T00:00:00Z", "31/01/2026 12:00:00", "2026-01-31",
                              "1955-11-05T14:00:00Z", "2026-01-31T12:00:00 CET", "" }) {
        EXPECT_FALSE(parse_datetime(text)) << text;
    }
}

TEST(names, sort_by_the_value_of_each_number)
{
    std::vector<path> names{ "r2_ch10.dat", "r10_ch1.dat", "r2_ch9.dat", "r2_ch01.dat" };
    EXPECT_TRUE(differ_only_in_numbers(names));
    sort_numerically(names);
    EXPECT_THAT(names, ElementsAre("r2_ch01.dat", "r2_ch9.dat", "r2_ch10.dat", "r10_ch1.dat"));
    EXPECT_FALSE(differ_only_in_numbers({ "north.dat", "east.dat" }));
}

TEST(reader, gives_the_same_samples_for_any_offsets_and_any_cuts)
{
    constexpr int channels = 3;
    constexpr int length = 5000;
    const scratch_folder folder;
    std::string bytes;
    for (int n = 0; n < length * channels; ++n) {
        bytes += bytes_of(static_cast<float>(n));
    }
    reader source(open_recording({ folder.write("ramp.f32", bytes) }, { "", channels }));

    std::mt19937 random(1);
    for (int trial = 0; trial < 50; ++trial) {
        std::vector<int> offsets(channels);
        std::generate(offsets.begin(), offsets.end(), [&] { return random() % 2000; });
        source.set_offsets(offsets);
        const std::size_t whole = length - *std::max_element(offsets.begin(), offsets.end());
        const std::size_t start = random() % whole;
        const std::size_t count = 1 + random() % length;
        const auto read = read_real(source, start, count);
        ASSERT_EQ(source.length(), whole);
        for (int k = 0; k < channels; ++k) {
            ASSERT_EQ(read[k].size(), std::min(count, whole - start));
            for (std::size_t n = 0; n < read[k].size(); ++n) {
                ASSERT_EQ(read[k][n], (start + n + offsets[k]) * channels + k);
            }
        }
    }
}

TEST(reader, reaches_past_four_gibibytes_and_past_two_to_the_32_samples)
{
    constexpr std::uint64_t length = (std::uint64_t{ 1 } << 32) + 5;
    const scratch_folder folder;
    const file sparse = file::create(folder / "long.ri8");
    sparse.write(2 * (length - 1), "\x40\xc0", 2);

    reader source(open_recording({ sparse.name().string() }, { "", 2 }));
    EXPECT_EQ(source.length(), length);
    EXPECT_THAT(read_real(source, length - 2, 10),
                ElementsAre(ElementsAre(0, 0.5), ElementsAre(0, -0.5)));
}

TEST(reader, reports_a_file_that_shrinks)
{
    const scratch_folder folder;
    const std::string name = folder.write("a.f32", std::string(400, '\0'));
    reader source(open_recording({ name }));
    std::filesystem::resize_file(name, 200);
    EXPECT_THAT([&] { read_real(source, 0, 100); },
                testing::ThrowsMessage<file_error>(HasSubstr("a.f32: it became shorter")));
}

} // namespace
} // namespace gr::bca::capture
