// SPDX-License-Identifier: GPL-3.0-or-later
#include "pipe_sink.h"

#include "blocks/array_ports.h"
#include "blocks/stream_keys.h"
#include "capture/error.h"

#include <unistd.h>
#include <volk/volk.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>

namespace gr::bca::cli {
namespace {

//! The amplitude that fills an integer format. A source has unit power, so 12 dB are left for
//! peaks.
constexpr float full_scale = 4;

[[noreturn]] void fail() { throw capture::file_error("standard output", std::strerror(errno)); }

} // namespace

std::FILE* claim_standard_output()
{
    if (isatty(STDOUT_FILENO) != 0) {
        throw std::invalid_argument(
            "--output - writes samples; pipe them into a program or a file");
    }
    std::FILE* const pipe = fdopen(dup(STDOUT_FILENO), "w");
    if (pipe == nullptr || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        fail();
    }
    return pipe;
}

pipe_sink::pipe_sink(std::FILE* pipe, const separate_options& options, int num_ports, int delay)
    : gr::sync_block("pipe_sink", antenna_ports(num_ports), io_signature::make(0, 0, 0)),
      d_pipe(pipe), d_source(options.port.value()),
      d_format(options.output_format.value_or(pipe_format::CF32)), d_to_drop(delay),
      d_ports(options.sources.value_or(0))
{
    std::iota(d_ports.begin(), d_ports.end(), 0);
}

int pipe_sink::work(int count, gr_vector_const_void_star& inputs, gr_vector_void_star& /*outputs*/)
{
    const bool written = d_error.attempt(*d_logger, [&] {
        const auto ports = typed<const gr_complex>(inputs);
        number_new_ports(ports, count);
        const int dropped = std::min(d_to_drop, count);
        d_to_drop -= dropped;
        if (d_source >= d_ports.size()) {
            write(std::vector<gr_complex>(count).data(), count - dropped);
            return;
        }
        write(ports[d_ports[d_source]] + dropped, count - dropped);
        std::vector<tag_t> tags;
        get_tags_in_window(tags, d_ports[d_source], 0, count, stream_keys::get().locked);
        d_was_locked |= std::any_of(tags.begin(), tags.end(),
                                    [](const tag_t& tag) { return pmt::is_true(tag.value); });
    });
    return written ? count : WORK_DONE;
}

void pipe_sink::number_new_ports(const std::vector<const gr_complex*>& ports, int count)
{
    if (d_source < d_ports.size()) {
        return;
    }
    std::vector<std::pair<std::ptrdiff_t, int>> first_uses;
    for (int port = 0; port < static_cast<int>(ports.size()); ++port) {
        const auto first = std::find_if(ports[port], ports[port] + count,
                                        [](gr_complex sample) { return sample != 0.0F; }) -
                           ports[port];
        if (first < count && std::count(d_ports.begin(), d_ports.end(), port) == 0) {
            first_uses.emplace_back(first, port);
        }
    }
    std::sort(first_uses.begin(), first_uses.end());
    for (const auto& use : first_uses) {
        d_ports.push_back(use.second);
    }
}

void pipe_sink::write(const gr_complex* samples, int count)
{
    const auto* const numbers = reinterpret_cast<const float*>(samples);
    const unsigned size = 2 * count;
    if (d_format == pipe_format::CF32) {
        put(std::vector<float>(numbers, numbers + size));
        return;
    }
    std::vector<std::int16_t> shorts(size);
    volk_32f_s32f_convert_16i(shorts.data(), numbers, 32768 / full_scale, size);
    if (d_format == pipe_format::CS16) {
        put(shorts);
        return;
    }
    // The upper byte rounds down, which puts zero at 127.5 as rtl_sdr has it.
    std::vector<std::uint8_t> bytes(size);
    std::transform(shorts.begin(), shorts.end(), bytes.begin(),
                   [](int number) { return (number + 32768) >> 8; });
    put(bytes);
}

template <typename Number>
void pipe_sink::put(const std::vector<Number>& numbers)
{
    if (!numbers.empty() &&
        (std::fwrite(numbers.data(), sizeof(Number), numbers.size(), d_pipe) != numbers.size() ||
         std::fflush(d_pipe) != 0)) {
        fail();
    }
}

} // namespace gr::bca::cli
