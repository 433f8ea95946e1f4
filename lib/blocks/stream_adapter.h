// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/burst_marker.h"
#include "blocks/first_error.h"
#include "blocks/held_sample.h"
#include "blocks/lock_advisor.h"
#include "blocks/separator_status.h"
#include "blocks/stream_keys.h"
#include "blocks/upstream_tags.h"

#include <gnuradio/bca/separator.h>
#include <gnuradio/bca/separator_block.h>

#include <mutex>
#include <optional>

namespace gr::bca {

//! Runs a separator in a flowgraph, as the public block Block: its streams, tags and messages.
template <typename Block>
class stream_adapter final : public Block
{
public:
    using sample_type = typename Block::sample_type;

    //! Throws std::invalid_argument, naming the parameter and its range.
    static std::shared_ptr<Block> create(const std::string& name,
                                         const separator_settings& settings);
    stream_adapter(const std::string& name, const separator_settings& settings);

    void reset() override;
    void set_frozen(bool frozen) override;
    void set_port_order(const std::vector<int>& order) override;
    void set_status_interval(std::int64_t samples) override;
    void set_alpha(double alpha) override;
    void set_objective(bca::objective objective) override;
    void set_refine(bool refine) override;

    bool frozen() const override;
    std::int64_t status_interval() const override;
    separator_settings settings() const override;
    int delay() const override;
    std::vector<double> sinr() const override;
    std::vector<bool> locked() const override;
    int num_sources() const override;
    std::string error() const override { return d_error.message(); }
    std::vector<sample_type> matrix() const override;
    std::vector<sample_type> filters() const override;
    std::vector<sample_type> channel() const override;

    bool check_topology(int num_inputs, int num_outputs) override;
    bool start() override;
    void forecast(int noutput_items, gr_vector_int& required) override;
    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override;

private:
    template <typename Value>
    void check_bca_setting(const char* name, Value separator_settings::*field, Value value) const;

    int separate_block(int start, int available);
    void read_tags(int start, int available);
    int heed_breaks(int available);
    void write_tags(std::uint64_t offset);
    void write_burst_tags(const std::vector<burst_marker::edge>& edges);
    int finish(const gr_vector_void_star& outputs);
    void report(std::uint64_t offset);

    const stream_keys& d_keys = stream_keys::get();

    mutable std::mutex d_mutex; // guards these four, which other threads may reach
    separator<sample_type> d_separator;
    block_report d_report;
    status_schedule d_status_schedule;
    bool d_frozen = false;

    upstream_tags d_upstream;
    lock_advisor d_advisor;
    std::optional<burst_marker> d_bursts;
    held_sample<sample_type> d_held; // only the next block tells whether a burst ends on it
    std::uint64_t d_position = 0;    // samples taken; unlike nitems_read(), it survives a restart
    std::uint64_t d_tags_read = 0;   // the position up to which tags have been read
    pmt::pmt_t d_tag_source;
    first_error d_error;

    // Scratch, kept so that a block allocates nothing but its tags.
    std::vector<const sample_type*> d_inputs;
    std::vector<sample_type*> d_outputs;
    std::vector<tag_t> d_found_tags;
};

} // namespace gr::bca
