// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "capture/file.h"
#include "capture/pipe_buffer.h"
#include "capture/recording.h"

#include <complex>
#include <optional>
#include <vector>

namespace gr::bca::capture {

//! Reads the samples of a recording of any format, with memory for one request only.
class reader
{
public:
    explicit reader(recording source);

    const recording& source() const { return d_source; }
    //! Drops that many samples from the start of each channel. On a pipe, reading starts anew.
    void set_offsets(const std::vector<int>& offsets);
    //! Samples that all channels have after that, or unknown_length.
    std::uint64_t length() const { return d_length; }
    void set_patience(patience keep_waiting) { d_keep_waiting = std::move(keep_waiting); }

    /*!
     * Fills one buffer for each channel and returns the samples read, which are fewer than asked
     * only at the end. Calibration stretches read as zeros. Sample must be of the recording's
     * kind. On a pipe, no read may start before the previous one did.
     */
    template <typename Sample>
    std::size_t read(std::uint64_t start, Sample* const* channels, std::size_t count);

    //! The recording's notes, and what is left of each file. Pipes count once they have ended.
    std::vector<std::string> notes() const;

private:
    //! The file that a track was last read from. Thousands of frames could not all stay open.
    struct cursor {
        std::size_t file_index = 0;
        std::optional<file> opened;
        std::optional<pipe_buffer> pipe;
        std::size_t skip = 0;          //!< the offset that its channels share
        std::vector<std::size_t> lags; //!< what each of them drops beyond that
        std::size_t longest_lag = 0;
    };

    std::size_t fetch(std::size_t track_index, std::uint64_t start, std::size_t count);
    void fetch_extent(cursor& at,
                      const extent& piece,
                      std::uint64_t skip,
                      std::byte* bytes,
                      std::size_t count) const;
    template <typename Sample>
    void deinterleave(std::size_t track_index, Sample* const* channels, std::size_t count);
    template <typename Sample>
    void blank_calibration(std::uint64_t start, Sample* const* channels, std::size_t count) const;

    recording d_source;
    std::vector<cursor> d_cursors;
    std::vector<std::byte> d_stored;
    std::vector<float> d_decoded;
    patience d_keep_waiting;
    std::uint64_t d_length = 0;
    std::optional<std::uint64_t> d_end; //!< known once a read has come up short
};

} // namespace gr::bca::capture
