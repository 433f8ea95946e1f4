// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/capture_tags.h"
#include "blocks/first_error.h"
#include "capture/writer.h"

#include <gnuradio/bca/capture_sink.h>

#include <map>

namespace gr::bca {

struct capture_sink_settings {
    capture::output_names names;
    int num_inputs = 1;
    double sample_rate = 0; //!< 0 follows the tags
    double frequency = 0;   //!< 0 follows the tags
    bool overwrite = false;
    std::uint64_t delay = 0; //!< samples to drop at the start, by which a block upstream lags
    bool publish = true; //!< false leaves it to the caller, who knows if a block upstream failed
};

//! The block, with what gr_bca needs beyond the public interface.
template <typename Sample>
class capture_sink_impl : public capture_sink<Sample>
{
public:
    explicit capture_sink_impl(const capture_sink_settings& settings);

    std::string error() const override { return d_error.message(); }
    //! For after the run.
    capture::writer& writer() { return d_writer; }

    int work(int noutput_items,
             gr_vector_const_void_star& input_items,
             gr_vector_void_star& output_items) override;
    bool stop() override;

private:
    //! What each input's tags say, by offset.
    using tagged_samples = std::map<std::uint64_t, std::vector<tag_facts>>;

    tagged_samples read_tags(int count);
    void write(const gr_vector_const_void_star& inputs, int count);
    void heed(std::vector<tag_facts>& inputs);

    capture_sink_settings d_settings;
    capture::writer d_writer;
    std::uint64_t d_to_drop;
    first_error d_error;
};

} // namespace gr::bca
