// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/capture_tags.h"
#include "blocks/first_error.h"
#include "capture/reader.h"

#include <gnuradio/bca/capture_source.h>

#include <atomic>

namespace gr::bca {

//! The block, with what gr_bca needs beyond the public interface.
template <typename Sample>
class capture_source_impl : public capture_source<Sample>
{
public:
    //! `padding` zeros follow the capture, to push its end through a block that lags.
    capture_source_impl(std::shared_ptr<capture::reader> reader, bool repeat, std::size_t padding);

    int num_channels() const override { return d_reader->source().channels(); }
    double sample_rate() const override { return d_reader->source().sample_rate.value_or(0); }
    double frequency() const override
    {
        return d_reader->source().segments.front().frequency.value_or(0);
    }
    std::uint64_t length() const override;
    std::string error() const override { return d_error.message(); }

    //! Samples of the capture that were read. Any thread may ask.
    std::uint64_t position() const { return d_position; }
    //! Ends the capture here, so that the flowgraph drains. Any thread may call it.
    void finish() { d_finished = true; }

    int work(int noutput_items,
             gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;

private:
    std::size_t replay(std::size_t count);
    std::size_t pad(std::size_t count);

    std::shared_ptr<capture::reader> d_reader;
    bool d_repeat;
    std::size_t d_padding;
    segment_tagger d_tagger;
    std::size_t d_next_segment = 0;
    std::vector<Sample*> d_outputs;
    std::atomic<std::uint64_t> d_position = 0;
    std::atomic<bool> d_finished = false;
    first_error d_error;
};

} // namespace gr::bca
