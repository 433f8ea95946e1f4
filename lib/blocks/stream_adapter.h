// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/burst_marker.h"
#include "blocks/held_sample.h"
#include "blocks/tracking_block.h"

#include <functional>
#include <optional>

namespace gr::bca {

//! Runs a separator in a flowgraph, as the public block Block: its streams and their tags.
template <typename Block>
class stream_adapter final : public tracking_block<Block, separator<typename Block::sample_type>>
{
public:
    using sample_type = typename Block::sample_type;

    //! Throws std::invalid_argument, naming the parameter and its range.
    static std::shared_ptr<Block> create(const std::string& name,
                                         const separator_settings& settings);
    stream_adapter(const std::string& name, const separator_settings& settings);

    //! Gets each block's report and first output sample, in the block's thread.
    using observer =
        std::function<void(const separator<sample_type>&, const block_report&, std::uint64_t)>;
    //! Before the run. Unlike status messages, no block is ever dropped.
    void set_observer(observer observe) { d_observe = std::move(observe); }

    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

private:
    using base = tracking_block<Block, separator<sample_type>>;
    using base::d_core;
    using base::d_keys;
    using base::d_position;
    using base::d_report;
    using base::d_tag_source;

    int separate_block(int start, int available);
    void write_tags(std::uint64_t offset);
    void write_burst_tags(const std::vector<burst_marker::edge>& edges);
    int finish(const gr_vector_void_star& outputs);

    std::optional<burst_marker> d_bursts;
    held_sample<sample_type> d_held; // only the next block tells whether a burst ends on it
    std::vector<sample_type*> d_outputs;
    observer d_observe;
};

} // namespace gr::bca
