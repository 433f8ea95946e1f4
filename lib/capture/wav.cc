// SPDX-License-Identifier: GPL-3.0-or-later
// libsndfile reads the header. The samples are read like those of any other format, because
// libsndfile would not give those of a file whose recorder was killed.
#include "capture/error.h"
#include "capture/formats.h"
#include "capture/little_endian.h"

#include <sndfile.h>
#include <unistd.h>

#include <memory>

namespace gr::bca::capture {
namespace {

datatype number_type(const std::string& name, SNDFILE* sound, int format)
{
    const bool big_endian = sf_command(sound, SFC_RAW_DATA_NEEDS_ENDSWAP, nullptr, 0) != 0;
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_U8:
        return { false, number_kind::UNSIGNED, 8, false };
    case SF_FORMAT_PCM_16:
        return { false, number_kind::SIGNED, 16, big_endian };
    case SF_FORMAT_PCM_24:
        return { false, number_kind::SIGNED, 24, big_endian };
    case SF_FORMAT_PCM_32:
        return { false, number_kind::SIGNED, 32, big_endian };
    case SF_FORMAT_FLOAT:
        return { false, number_kind::FLOAT, 32, big_endian };
    case SF_FORMAT_DOUBLE:
        return { false, number_kind::FLOAT, 64, big_endian };
    default:
        throw file_error(name, "a compressed WAV file; only PCM and floating point can be read");
    }
}

//! The auxi chunk of SDRuno and rsp-recorder: two Windows SYSTEMTIMEs, then the frequency.
segment read_auxi(SNDFILE* sound)
{
    constexpr std::size_t frequency_offset = 32;
    std::string bytes(frequency_offset + sizeof(std::uint32_t), '\0');
    SF_CHUNK_INFO chunk{ "auxi", 4, static_cast<unsigned>(bytes.size()), bytes.data() };
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
    segment first;
    if (found == nullptr || sf_get_chunk_data(found, &chunk) != SF_ERR_NO_ERROR) {
        return first;
    }
    enum { YEAR, MONTH, WEEKDAY, DAY, HOUR, MINUTE, SECOND, MILLISECOND };
    const auto start = [&](std::size_t field) { return field_at<std::uint16_t>(bytes, 2 * field); };
    first.time = utc_time(start(YEAR), start(MONTH), start(DAY), start(HOUR), start(MINUTE),
                          start(SECOND) + start(MILLISECOND) * 1e-3);
    // A killed recorder leaves the time zero. Anything else is another program's auxi, such as XML.
    const auto frequency = field_at<std::uint32_t>(bytes, frequency_offset);
    if (frequency != 0 && (first.time || start(YEAR) == 0)) {
        first.frequency = frequency;
    }
    return first;
}

//! The file's size by its header. libsndfile tells only of the samples that are there.
std::uint64_t stated_size(const std::string& signature)
{
    constexpr std::size_t riff_size_offset = 4;
    constexpr std::size_t rf64_size_offset = 20;
    constexpr std::uint64_t uncounted_bytes = 8; // the container's name and size
    std::uint64_t size = 0;
    if (signature.rfind("RF64", 0) == 0) {
        size = field_at<std::uint64_t>(signature, rf64_size_offset);
    } else if (signature.rfind("RIFF", 0) == 0) {
        size = field_at<std::uint32_t>(signature, riff_size_offset);
        // Programs that write to a pipe put the largest size for an unknown one.
        size = size == std::numeric_limits<std::uint32_t>::max() ? 0 : size;
    }
    return size + uncounted_bytes;
}

} // namespace

bool is_wav(const std::string& signature)
{
    constexpr std::size_t form_offset = 8;
    const std::string container = signature.substr(0, 4);
    return (container == "RIFF" || container == "RIFX" || container == "RF64") &&
           signature.find("WAVE", form_offset) == form_offset;
}

recording read_wav(const path& name, bool real)
{
    recording result;
    result.name = name.string();
    result.files = { name };

    const file stored = file::open(name);
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(
        sf_open_fd(dup(stored.descriptor()), SFM_READ, &info, SF_TRUE), sf_close);
    if (!sound) {
        throw file_error(result.name, std::string("a broken WAV file: ") + sf_strerror(nullptr));
    }
    track samples{ number_type(result.name, sound.get(), info.format), 0, {} };
    samples.type.is_complex = !real && info.channels % 2 == 0;
    samples.channels =
        checked_channels(result.name, info.channels / samples.type.numbers_per_sample());
    result.format = samples.type.is_complex ? "WAV with I and Q in turn" : "WAV";
    result.sample_rate = checked_sample_rate(result.name, info.samplerate);

    sf_seek(sound.get(), 0, SEEK_SET);
    const std::uint64_t offset =
        std::min<std::uint64_t>(lseek(stored.descriptor(), 0, SEEK_CUR), stored.size());
    const std::uint64_t present = stored.size() - offset;
    std::uint64_t bytes = std::min<std::uint64_t>(info.frames * samples.frame_bytes(), present);
    // A 32-bit size that is zero was never filled in; one that falls 4 GiB short has wrapped.
    if (present > 0 &&
        (bytes == 0 || present - bytes > std::numeric_limits<std::uint32_t>::max())) {
        result.notes.push_back(result.name + ": the header lacks the true length, as after a "
                                             "killed recorder; reading to the end of the file");
        bytes = present;
    } else if (present - bytes < samples.frame_bytes() && present - bytes > bytes % 2) {
        bytes = present; // more than RIFF's padding to an even size: a sample that is cut off
    }
    result.note_if_short(result.name, stated_size(stored.read(0, signature_bytes)), stored.size());
    result.note_left_over(result.name, samples.append(0, offset, bytes));
    result.tracks.push_back(std::move(samples));
    result.segments = { read_auxi(sound.get()) };
    return result;
}

} // namespace gr::bca::capture
