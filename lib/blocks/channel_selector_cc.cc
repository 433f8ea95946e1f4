// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/array_ports.h"
#include "blocks/first_error.h"
#include "blocks/stream_keys.h"
#include "blocks/tag_queue.h"
#include "blocks/tag_values.h"
#include "blocks/whole_blocks.h"
#include "frontend/channel_selector.h"

#include <gnuradio/bca/channel_selector_cc.h>

#include <algorithm>
#include <mutex>

namespace gr::bca {
namespace {

class channel_selector_impl final : public channel_selector_cc
{
public:
    channel_selector_impl(
        int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc)
        : gr::block("channel_selector_cc", antenna_ports(num_inputs), antenna_ports(num_inputs)),
          d_sample_rate(sample_rate),
          d_fresh(num_inputs, sample_rate, offset, bandwidth, remove_dc), d_selector(d_fresh),
          d_offset(offset), d_ports(num_inputs, port{ {}, sample_rate, offset, {} })
    {
        set_relative_rate(1, decimation());
        set_tag_propagation_policy(TPP_DONT);
    }

    int decimation() const override { return d_fresh.decimation(); }
    double output_rate() const override { return d_sample_rate / decimation(); }
    std::string error() const override { return d_error.message(); }

    double offset() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_offset;
    }

    void set_offset(double offset) override
    {
        const std::scoped_lock lock(d_mutex);
        if (offset != d_offset)
            retune(offset);
    }

    bool start() override
    {
        const std::scoped_lock lock(d_mutex);
        if (std::exchange(d_finished, false)) {
            d_selector = d_fresh;
            d_taken = d_given = 0;
            retune(d_offset);
        }
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        const std::scoped_lock lock(d_mutex);
        std::fill(required.begin(), required.end(),
                  d_selector.ready() > 0 ? 0 : next_block_length(*this));
    }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    try {
        const std::scoped_lock lock(d_mutex);
        if (d_selector.ready() == 0) {
            if (d_finished)
                return WORK_DONE;
            d_finished = next_block_length(*this) == 0;
            if (d_finished)
                d_selector.finish();
            else
                take(inputs, available, noutput_items);
        }
        const int length = std::min(noutput_items, static_cast<int>(d_selector.ready()));
        give(outputs, length);
        return length;
    } catch (const std::exception& failure) {
        d_error.keep(*d_logger, failure);
        return WORK_DONE;
    }

private:
    struct port {
        tag_queue tags; // by input sample
        double rate;    // what the radio really runs at, once it has said so
        double offset;
        std::optional<double> centre;
    };

    void retune(double offset)
    {
        d_selector.set_offset(offset);
        d_offset = offset;
        tag_t marker;
        marker.key = d_retune_key;
        marker.value = pmt::from_double(offset);
        for (port& one : d_ports)
            one.tags.add(d_taken, marker);
    }

    void take(const gr_vector_const_void_star& inputs, const gr_vector_int& available, int room)
    {
        const auto length = static_cast<int>(
            std::min<std::int64_t>(*std::min_element(available.begin(), available.end()),
                                   std::int64_t{ room } * decimation()));
        d_selector.push(typed<const gr_complex>(inputs).data(), length);
        std::vector<tag_t> tags;
        for (unsigned k = 0; k < d_ports.size(); ++k) {
            get_tags_in_window(tags, k, 0, length);
            for (const tag_t& tag : tags)
                d_ports[k].tags.add(tag.offset - nitems_read(k) + d_taken, tag);
        }
        d_taken += length;
        consume_each(length);
    }

    void give(const gr_vector_void_star& outputs, int length)
    {
        d_selector.pull(typed<gr_complex>(outputs).data(), length);
        for (unsigned k = 0; k < d_ports.size(); ++k)
            while (auto tag = d_ports[k].tags.take_before((d_given + length) * decimation())) {
                if (!correct(*tag, d_ports[k]))
                    continue;
                // Rounding down, so that a tag on the last input has an output to go to.
                tag->offset = tag->offset / decimation() - d_given + nitems_written(k);
                add_item_tag(k, *tag);
            }
        d_given += length;
    }

    //! Makes a tag true of the output, and tells whether it should go there.
    bool correct(tag_t& tag, port& source) const
    {
        const stream_keys& keys = stream_keys::get();
        const auto number = finite_value(tag.value);
        if (tag.key == keys.rx_time) {
            const auto early = static_cast<double>(tag.offset % decimation());
            tag.value = later_time(tag.value, -early / source.rate);
        } else if (tag.key == keys.rx_rate && number > 0.0) {
            source.rate = *number;
            tag.value = pmt::from_double(source.rate / decimation());
        } else if (number && (tag.key == keys.rx_freq || tag.key == d_retune_key)) {
            if (tag.key == keys.rx_freq)
                source.centre = number;
            else
                source.offset = *number;
            if (!source.centre)
                return false;
            tag.key = keys.rx_freq;
            tag.value =
                pmt::from_double(*source.centre + source.offset * (source.rate / d_sample_rate));
        }
        return true;
    }

    const pmt::pmt_t d_retune_key = pmt::intern("bca_selector_retune"); // never leaves the block
    const double d_sample_rate;
    const frontend::channel_selector d_fresh; // for a second run, after the streams have ended

    mutable std::mutex d_mutex;
    frontend::channel_selector d_selector;
    double d_offset;
    std::vector<port> d_ports;
    std::uint64_t d_taken = 0; // unlike nitems_read(), these survive a restart
    std::uint64_t d_given = 0;
    bool d_finished = false;
    first_error d_error;
};

} // namespace

channel_selector_cc::sptr channel_selector_cc::make(
    int num_inputs, double sample_rate, double offset, double bandwidth, bool remove_dc)
{
    return gnuradio::make_block_sptr<channel_selector_impl>(num_inputs, sample_rate, offset,
                                                            bandwidth, remove_dc);
}

} // namespace gr::bca
