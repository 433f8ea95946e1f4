// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_adapter.h"

#include <gnuradio/bca/dca_separator_ff.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/bca/separator_ff.h>

#include <algorithm>

namespace gr::bca {

template <typename Block>
std::shared_ptr<Block> stream_adapter<Block>::create(const std::string& name,
                                                     const separator_settings& settings)
{
    // Before the constructor, where GNU Radio would refuse bad port counts in its own words.
    validate(settings);
    return gnuradio::make_block_sptr<stream_adapter>(name, settings);
}

template <typename Block>
stream_adapter<Block>::stream_adapter(const std::string& name, const separator_settings& settings)
    : gr::block(
          name,
          io_signature::make(settings.num_inputs, settings.num_inputs, sizeof(sample_type)),
          io_signature::make(settings.num_outputs, settings.num_outputs, sizeof(sample_type))),
      base(std::is_same_v<Block, separator_cc> && settings.taps > 0, settings),
      d_outputs(settings.num_outputs)
{
    if (settings.bursts)
        d_bursts.emplace(settings.num_outputs);
}

template <typename Block>
void stream_adapter<Block>::forecast(int /*noutput_items*/, gr_vector_int& required)
{
    std::fill(required.begin(), required.end(), next_block_length(*this));
}

template <typename Block>
int stream_adapter<Block>::general_work(int noutput_items,
                                        gr_vector_int& available,
                                        gr_vector_const_void_star& inputs,
                                        gr_vector_void_star& outputs)
try {
    // forecast() lets less than a block through only where the shortest input ends.
    const int usable =
        std::min(noutput_items, *std::min_element(available.begin(), available.end()));
    if (usable == 0)
        return finish(outputs);
    const int length = std::min(usable, this->output_multiple());

    int done = 0;
    while (done + length <= usable) {
        this->read_block(inputs, done, length);
        for (std::size_t k = 0; k < outputs.size(); ++k)
            d_outputs[k] = static_cast<sample_type*>(outputs[k]) + done;
        done += separate_block(done, length);
    }
    this->consume_each(done);
    return d_bursts ? d_held.exchange(outputs, done) : done;
} catch (const std::exception& error) {
    // Let through, it would end this thread alone and leave the flowgraph waiting for ever.
    this->d_error.keep(*this->d_logger, error);
    return gr::block::WORK_DONE;
}

template <typename Block>
int stream_adapter<Block>::finish(const gr_vector_void_star& outputs)
{
    if (!d_bursts || d_held.count() == 0)
        return gr::block::WORK_DONE;
    write_burst_tags(d_bursts->finish(this->nitems_written(0) + d_held.count()));
    return d_held.release(outputs);
}

// Separates the block that begins `start` samples into this call, and returns its length.
template <typename Block>
int stream_adapter<Block>::separate_block(int start, int available)
{
    const std::lock_guard lock(this->d_mutex);
    const int unbroken = this->heed_breaks(available);
    d_report = d_core.process(this->d_inputs.data(), d_outputs.data(), unbroken);
    const auto offset = this->nitems_written(0) + d_held.count() + start;
    write_tags(offset);
    if (d_observe)
        d_observe(d_core, d_report, offset);
    if (d_bursts)
        write_burst_tags(d_bursts->observe(d_report, offset));
    return this->finish_block(offset);
}

template <typename Block>
void stream_adapter<Block>::write_tags(std::uint64_t offset)
{
    const auto num_outputs = static_cast<unsigned>(d_outputs.size());
    while (auto tag = this->d_upstream.take_tag_before(d_position + d_report.length)) {
        tag->offset = offset + (tag->offset - d_position) + d_core.delay();
        for (unsigned k = 0; k < num_outputs; ++k)
            this->add_item_tag(k, *tag);
    }

    tag_t tag;
    tag.offset = offset;
    tag.srcid = d_tag_source;
    const auto add = [&](unsigned output, const pmt::pmt_t& key, pmt::pmt_t value) {
        tag.key = key;
        tag.value = std::move(value);
        this->add_item_tag(output, tag);
    };
    for (unsigned k = 0; k < num_outputs; ++k) {
        const auto& port = d_report.ports[k];
        if (port.new_source)
            add(k, d_keys.new_source, pmt::PMT_T);
        add(k, d_keys.sinr, pmt::from_double(port.sinr_db));
        add(k, d_keys.locked, pmt::from_bool(port.locked));
    }
}

// Tagged File Sink reads one key with two values, and Tags To PDU two keys.
template <typename Block>
void stream_adapter<Block>::write_burst_tags(const std::vector<burst_marker::edge>& edges)
{
    for (const auto& [port, offset, start] : edges) {
        this->add_item_tag(port, offset, d_keys.burst, pmt::from_bool(start), d_tag_source);
        this->add_item_tag(port, offset, start ? d_keys.burst_start : d_keys.burst_end, pmt::PMT_T,
                           d_tag_source);
    }
}

template class stream_adapter<separator_cc>;
template class stream_adapter<separator_ff>;
template class stream_adapter<dca_separator_ff>;

} // namespace gr::bca
