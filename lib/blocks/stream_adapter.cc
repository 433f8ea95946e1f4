// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/stream_adapter.h"

#include "blocks/separator_commands.h"
#include "blocks/whole_blocks.h"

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
      d_separator(settings), d_upstream(settings),
      d_advisor(settings.block_length, std::is_same_v<Block, separator_cc> && settings.taps > 0),
      d_inputs(settings.num_inputs), d_outputs(settings.num_outputs)
{
    d_report.ports.resize(settings.num_outputs);
    if (settings.bursts)
        d_bursts.emplace(settings.num_outputs);
    this->set_output_multiple(settings.block_length);
    // The scheduler would repeat a tag for each antenna that has it.
    this->set_tag_propagation_policy(gr::block::TPP_DONT);
    this->message_port_register_out(d_keys.status);
    this->message_port_register_in(d_keys.command);
    this->set_msg_handler(d_keys.command, [this](const pmt::pmt_t& message) {
        for (const auto& complaint : apply_commands(*this, message))
            this->d_logger->warn("{:s}", complaint);
    });
}

template <typename Block>
void stream_adapter<Block>::reset()
{
    const std::lock_guard lock(d_mutex);
    d_separator.reset();
}

template <typename Block>
void stream_adapter<Block>::set_frozen(bool frozen)
{
    const std::lock_guard lock(d_mutex);
    d_separator.set_frozen(frozen);
    d_frozen = frozen;
}

template <typename Block>
void stream_adapter<Block>::set_port_order(const std::vector<int>& order)
{
    const std::lock_guard lock(d_mutex);
    d_separator.set_port_order(order);
}

template <typename Block>
void stream_adapter<Block>::set_status_interval(std::int64_t samples)
{
    const std::lock_guard lock(d_mutex);
    d_status_schedule.set_interval(samples);
}

template <typename Block>
template <typename Value>
void stream_adapter<Block>::check_bca_setting(const char* name,
                                              Value separator_settings::*field,
                                              Value value) const
{
    auto changed = d_separator.settings();
    if (changed.method != method::BCA)
        throw std::invalid_argument(std::string(name) + " does not apply to " + this->name());
    changed.*field = value;
    validate(changed);
}

template <typename Block>
void stream_adapter<Block>::set_alpha(double alpha)
{
    const std::lock_guard lock(d_mutex);
    check_bca_setting("alpha", &separator_settings::alpha, alpha);
    d_separator.set_alpha(alpha);
}

template <typename Block>
void stream_adapter<Block>::set_objective(bca::objective objective)
{
    const std::lock_guard lock(d_mutex);
    check_bca_setting("objective", &separator_settings::objective, objective);
    d_separator.set_objective(objective);
}

template <typename Block>
void stream_adapter<Block>::set_refine(bool refine)
{
    const std::lock_guard lock(d_mutex);
    check_bca_setting("refine", &separator_settings::refine, refine);
    d_separator.set_refine(refine);
}

template <typename Block>
bool stream_adapter<Block>::frozen() const
{
    const std::lock_guard lock(d_mutex);
    return d_frozen;
}

template <typename Block>
std::int64_t stream_adapter<Block>::status_interval() const
{
    const std::lock_guard lock(d_mutex);
    return d_status_schedule.interval();
}

template <typename Block>
separator_settings stream_adapter<Block>::settings() const
{
    const std::lock_guard lock(d_mutex);
    return d_separator.settings();
}

template <typename Block>
int stream_adapter<Block>::delay() const
{
    const std::lock_guard lock(d_mutex);
    return d_separator.delay();
}

template <typename Block>
std::vector<double> stream_adapter<Block>::sinr() const
{
    const std::lock_guard lock(d_mutex);
    return port_sinrs(d_report);
}

template <typename Block>
std::vector<bool> stream_adapter<Block>::locked() const
{
    const std::lock_guard lock(d_mutex);
    return port_locks(d_report);
}

template <typename Block>
int stream_adapter<Block>::num_sources() const
{
    const std::lock_guard lock(d_mutex);
    return d_report.num_sources;
}

template <typename Block>
auto stream_adapter<Block>::matrix() const -> std::vector<sample_type>
{
    const std::lock_guard lock(d_mutex);
    return d_separator.matrix();
}

template <typename Block>
auto stream_adapter<Block>::filters() const -> std::vector<sample_type>
{
    const std::lock_guard lock(d_mutex);
    return d_separator.filters();
}

template <typename Block>
auto stream_adapter<Block>::channel() const -> std::vector<sample_type>
{
    const std::lock_guard lock(d_mutex);
    return d_separator.channel();
}

// The last call that a block gets before the scheduler reads its limits.
template <typename Block>
bool stream_adapter<Block>::check_topology(int /*num_inputs*/, int /*num_outputs*/)
{
    make_room_for_whole_blocks(*this, *this->d_logger);
    return true;
}

template <typename Block>
bool stream_adapter<Block>::start()
{
    d_tag_source = this->alias_pmt();
    d_upstream.drop_tags();
    d_tags_read = d_position;
    return true;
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
        for (std::size_t i = 0; i < inputs.size(); ++i)
            d_inputs[i] = static_cast<const sample_type*>(inputs[i]) + done;
        for (std::size_t k = 0; k < outputs.size(); ++k)
            d_outputs[k] = static_cast<sample_type*>(outputs[k]) + done;
        done += separate_block(done, length);
    }
    this->consume_each(done);
    return d_bursts ? d_held.exchange(outputs, done) : done;
} catch (const std::exception& error) {
    // Let through, it would end this thread alone and leave the flowgraph waiting for ever.
    d_error.keep(*this->d_logger, error);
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
    read_tags(start, available);

    const std::lock_guard lock(d_mutex);
    const int unbroken = heed_breaks(available);
    d_report = d_separator.process(d_inputs.data(), d_outputs.data(), unbroken);
    const auto offset = this->nitems_written(0) + d_held.count() + start;
    write_tags(offset);
    if (d_bursts)
        write_burst_tags(d_bursts->observe(d_report, offset));
    report(offset);
    d_position += d_report.length;
    return static_cast<int>(d_report.length);
}

// Looks exactly one block ahead, so that nothing depends on how much more the scheduler offers.
template <typename Block>
void stream_adapter<Block>::read_tags(int start, int available)
{
    const auto end = d_position + available;
    if (end <= d_tags_read)
        return;
    for (int i = 0; i < static_cast<int>(d_inputs.size()); ++i) {
        const auto first = this->nitems_read(i) + start;
        this->get_tags_in_range(d_found_tags, i, first + (d_tags_read - d_position),
                                first + available);
        for (auto& tag : d_found_tags) {
            tag.offset = d_position + (tag.offset - first);
            d_upstream.add(i, tag);
        }
    }
    d_upstream.merge();
    d_tags_read = end;
}

// Acts on any break at this block's first sample, and returns the samples up to the next one.
template <typename Block>
int stream_adapter<Block>::heed_breaks(int available)
{
    while (const auto here = d_upstream.take_break_at(d_position)) {
        if (here->retune)
            d_separator.reset();
        else
            d_separator.shorten_memory();
    }
    return static_cast<int>(d_upstream.unbroken_until(d_position + available) - d_position);
}

template <typename Block>
void stream_adapter<Block>::write_tags(std::uint64_t offset)
{
    const auto num_outputs = static_cast<unsigned>(d_outputs.size());
    while (auto tag = d_upstream.take_tag_before(d_position + d_report.length)) {
        tag->offset = offset + (tag->offset - d_position) + d_separator.delay();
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

template <typename Block>
void stream_adapter<Block>::report(std::uint64_t offset)
{
    if (d_status_schedule.is_due(d_report, d_upstream.sample_rate()) &&
        !pmt::is_null(this->message_subscribers(d_keys.status)))
        this->message_port_pub(d_keys.status, status_message(d_separator, d_report, offset));
    // A frozen separator is not trying to lock.
    if (const auto advice = d_frozen ? std::nullopt : d_advisor.observe(d_report))
        this->d_logger->warn("{:s}", *advice);
}

template class stream_adapter<separator_cc>;
template class stream_adapter<separator_ff>;
template class stream_adapter<dca_separator_ff>;

} // namespace gr::bca
