// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"

#include <functional>
#include <vector>

namespace gr::bca::capture {

//! Asked now and then while a pipe is silent. Returning false ends the stream there.
using patience = std::function<bool()>;

//! Lets a pipe be read like a file, as long as no read starts before the previous one did.
class pipe_buffer
{
public:
    explicit pipe_buffer(file pipe) : d_pipe(std::move(pipe)) {}

    //! Returns the bytes read, which are fewer than asked only at the end of the stream.
    std::size_t
    read(std::uint64_t offset, std::byte* bytes, std::size_t count, const patience& keep_waiting);

    std::uint64_t bytes_received() const { return d_first + d_held.size(); }

private:
    void receive(const patience& keep_waiting);

    file d_pipe;
    std::vector<std::byte> d_held;
    std::uint64_t d_first = 0; //!< the offset of d_held in the stream
    bool d_ended = false;
};

} // namespace gr::bca::capture
