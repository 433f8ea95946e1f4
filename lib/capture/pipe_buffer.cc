// SPDX-License-Identifier: GPL-3.0-or-later
#include "capture/pipe_buffer.h"

#include "capture/error.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace gr::bca::capture {
namespace {

//! Short enough that Ctrl-C feels immediate.
constexpr int wait_ms = 100;
//! What a Linux pipe holds.
constexpr std::size_t receive_bytes = 1 << 16;

} // namespace

std::size_t pipe_buffer::read(std::uint64_t offset,
                              std::byte* bytes,
                              std::size_t count,
                              const patience& keep_waiting)
{
    if (offset < d_first) {
        throw file_error(d_pipe.name().string(), "a pipe cannot be read twice");
    }
    while (!d_ended && bytes_received() < offset + count) {
        receive(keep_waiting);
    }
    const std::size_t stale = std::min(offset, bytes_received()) - d_first;
    const auto first = d_held.begin() + static_cast<std::ptrdiff_t>(stale);
    count = std::min(count, d_held.size() - stale);
    std::copy_n(first, count, bytes);
    // Dropping only the larger half keeps the cost of moving the rest linear.
    if (2 * stale > d_held.size()) {
        d_held.erase(d_held.begin(), first);
        d_first += stale;
    }
    return count;
}

void pipe_buffer::receive(const patience& keep_waiting)
{
    pollfd request{ d_pipe.descriptor(), POLLIN, 0 };
    if (keep_waiting && !keep_waiting()) {
        d_ended = true;
    } else if (poll(&request, 1, wait_ms) > 0) {
        std::array<std::byte, receive_bytes> arrived;
        const ssize_t count = ::read(d_pipe.descriptor(), arrived.data(), arrived.size());
        if (count >= 0) {
            d_held.insert(d_held.end(), arrived.begin(), arrived.begin() + count);
            d_ended = count == 0;
        } else if (errno != EINTR && errno != EAGAIN) {
            d_pipe.fail();
        }
    }
}

} // namespace gr::bca::capture
