// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "blocks/antenna_watch.h"
#include "blocks/first_error.h"
#include "blocks/lock_advisor.h"
#include "blocks/separator_commands.h"
#include "blocks/separator_status.h"
#include "blocks/stream_keys.h"
#include "blocks/upstream_tags.h"
#include "blocks/whole_blocks.h"

#include <mutex>

namespace gr::bca {

/*!
 * \brief What the separators and the receiver do alike: setters, commands, status and input tags.
 *
 * Block is the public block, and Core the class that does its work without a flowgraph.
 */
template <typename Block, typename Core>
class tracking_block : public Block
{
public:
    using sample_type = typename Block::sample_type;

    void reset() override
    {
        const std::lock_guard lock(d_mutex);
        d_core.reset();
    }

    void set_frozen(bool frozen) override
    {
        const std::lock_guard lock(d_mutex);
        d_core.set_frozen(frozen);
        d_frozen = frozen;
    }

    void set_port_order(const std::vector<int>& order) override
    {
        const std::lock_guard lock(d_mutex);
        d_core.set_port_order(order);
    }

    void set_status_interval(std::int64_t samples) override
    {
        const std::lock_guard lock(d_mutex);
        d_status_schedule.set_interval(samples);
    }

    void set_alpha(double alpha) override { set_for_bca("alpha", &Core::set_alpha, alpha); }
    void set_refine(bool refine) override { set_for_bca("refine", &Core::set_refine, refine); }
    void set_objective(bca::objective objective) override
    {
        set_for_bca("objective", &Core::set_objective, objective);
    }

    bool frozen() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_frozen;
    }

    std::int64_t status_interval() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_status_schedule.interval();
    }

    std::vector<double> sinr() const override { return port_sinrs(last_report()); }
    std::vector<bool> locked() const override { return port_locks(last_report()); }
    int num_sources() const override { return last_report().num_sources; }
    std::string error() const override { return d_error.message(); }

    separator_settings settings() const override { return get(&Core::settings); }
    int delay() const override { return get(&Core::delay); }
    std::vector<sample_type> matrix() const override { return get(&Core::matrix); }
    std::vector<sample_type> filters() const override { return get(&Core::filters); }
    std::vector<sample_type> channel() const override { return get(&Core::channel); }

    // The last call that a block gets before the scheduler reads its limits.
    bool check_topology(int /*num_inputs*/, int /*num_outputs*/) override
    {
        make_room_for_whole_blocks(*this, *this->d_logger);
        return true;
    }

    bool start() override
    {
        d_tag_source = this->alias_pmt();
        d_upstream.drop_tags();
        d_tags_read = d_position;
        return true;
    }

protected:
    template <typename... More>
    tracking_block(bool fixed_taps, const separator_settings& settings, const More&... more)
        : d_core(settings, more...), d_upstream(settings), d_inputs(settings.num_inputs),
          d_advisor(settings.block_length, fixed_taps), d_antennas(settings.num_inputs)
    {
        d_report.ports.resize(settings.num_outputs);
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

    //! Points d_inputs at the block that begins `start` samples into this call, and reads its tags.
    //! It looks exactly one block ahead, so that nothing depends on what more the scheduler offers.
    void read_block(const gr_vector_const_void_star& inputs, int start, int available)
    {
        for (std::size_t i = 0; i < inputs.size(); ++i)
            d_inputs[i] = static_cast<const sample_type*>(inputs[i]) + start;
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

    //! Acts on any break at this block's first sample, and returns the samples up to the next one.
    int heed_breaks(int available)
    {
        while (const auto here = d_upstream.take_break_at(d_position)) {
            if (here->retune)
                d_core.reset();
            else
                d_core.shorten_memory();
        }
        return static_cast<int>(d_upstream.unbroken_until(d_position + available) - d_position);
    }

    //! Tells of the block in d_report, and moves past it. Returns its length.
    int finish_block(std::uint64_t offset)
    {
        if (d_status_schedule.is_due(d_report, d_upstream.sample_rate()) &&
            !pmt::is_null(this->message_subscribers(d_keys.status)))
            this->message_port_pub(d_keys.status, status_message(d_core, d_report, offset));
        // A frozen separator is not trying to lock.
        if (const auto advice = d_frozen ? std::nullopt : d_advisor.observe(d_report)) {
            if (advice->is_trouble)
                this->d_logger->warn("{:s}", advice->text);
            else
                this->d_logger->info("{:s}", advice->text);
        }
        if constexpr (std::is_same_v<sample_type, gr_complex>) {
            for (const auto& fault : d_antennas.observe(d_inputs, d_report.length))
                this->d_logger->warn("{:s}", fault);
        }
        d_position += d_report.length;
        return static_cast<int>(d_report.length);
    }

    const stream_keys& d_keys = stream_keys::get();

    mutable std::mutex d_mutex; // guards these two, d_status_schedule and d_frozen
    Core d_core;
    block_report d_report;

    upstream_tags d_upstream;
    std::vector<const sample_type*> d_inputs;
    std::uint64_t d_position = 0; // samples taken; unlike nitems_read(), it survives a restart
    pmt::pmt_t d_tag_source;
    first_error d_error;

private:
    template <typename Value>
    void set_for_bca(const char* name, void (Core::*setter)(Value), Value value)
    {
        const std::lock_guard lock(d_mutex);
        if (d_core.settings().method != method::BCA)
            throw std::invalid_argument(std::string(name) + " does not apply to " + this->name());
        (d_core.*setter)(value);
    }

    template <typename Getter>
    auto get(Getter getter) const
    {
        const std::lock_guard lock(d_mutex);
        return (d_core.*getter)();
    }

    block_report last_report() const
    {
        const std::lock_guard lock(d_mutex);
        return d_report;
    }

    status_schedule d_status_schedule;
    bool d_frozen = false;

    lock_advisor d_advisor;
    antenna_watch d_antennas;
    std::uint64_t d_tags_read = 0; // the position up to which tags have been read
    std::vector<tag_t> d_found_tags;
};

} // namespace gr::bca
