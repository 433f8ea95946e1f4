// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/array_ports.h"
#include "blocks/bypass.h"
#include "blocks/first_error.h"
#include "blocks/stream_keys.h"
#include "blocks/tag_queue.h"
#include "blocks/tag_values.h"
#include "frontend/offset_tracker.h"
#include "frontend/offsets.h"

#include <gnuradio/bca/aligner_cc.h>
#include <gnuradio/block_detail.h>

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <mutex>

namespace gr::bca {
namespace {

void validate(int num_inputs, int max_offset, const std::vector<int>& offsets)
{
    constexpr int largest = frontend::largest_max_offset;
    if (max_offset < 1 || max_offset > largest)
        throw std::invalid_argument(
            fmt::format("max_offset must be from 1 to {}, not {}", largest, max_offset));
    const auto is_bad = [](int offset) { return offset < 0 || offset > largest; };
    if (!offsets.empty() && (static_cast<int>(offsets.size()) != num_inputs ||
                             std::any_of(offsets.begin(), offsets.end(), is_bad)))
        throw std::invalid_argument(fmt::format(
            "offsets must be empty, or hold a number from 0 to {} for each input", largest));
}

/*!
 * A delay line for each antenna. All inputs are read equally far, since lock() and unlock() throw
 * away what is left in the buffers, and since a radio cannot write one port far ahead of another.
 */
class aligner_impl final : public aligner_cc
{
public:
    aligner_impl(int num_inputs, int max_offset, const std::vector<int>& given)
        : gr::block("aligner_cc", antenna_ports(num_inputs), antenna_ports(num_inputs)),
          d_given(given), d_ports(num_inputs)
    {
        validate(num_inputs, max_offset, given);
        if (given.empty())
            d_tracker.emplace(num_inputs, max_offset);
        set_tag_propagation_policy(TPP_DONT);
        message_port_register_out(d_offsets_key);
    }

    std::vector<int> offsets() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_offsets;
    }

    void set_shift_handler(std::function<void(const std::string&)> handler) override
    {
        d_shift_handler = std::move(handler);
    }

    bool start() override
    {
        if (d_holding && is_bypassed(*this)) {
            d_holding = false;
            d_logger->info("a path bypasses this block, so it cannot hold samples back: the "
                           "first ones pass as they are, and early antennas are delayed");
        }
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        // The scheduler ends the block when it waits on an input that has ended.
        const bool can_give = d_holding ? has_any_ended() : least_held() > 0;
        for (unsigned k = 0; k < d_ports.size(); ++k)
            required[k] = can_give || (has_ended(k) && !d_ports[k].held.empty()) ? 0 : 1;
    }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    try {
        if (!d_tracker && d_offsets.empty())
            shift(d_given);
        const std::size_t room =
            d_tracker ? std::min<std::size_t>(noutput_items, d_tracker->wanted()) : noutput_items;
        std::size_t count = room;
        for (unsigned k = 0; k < d_ports.size(); ++k)
            if (available[k] > 0 || !has_ended(k))
                count = std::min<std::size_t>(count, available[k]);
        const auto samples = typed<const gr_complex>(inputs);
        const bool was_holding = d_holding;
        // Before take(), after which the writers may overwrite the samples.
        if (d_holding && *std::min_element(available.begin(), available.end()) > 0)
            watch(samples, count);
        else if (d_holding && has_any_ended())
            shift(d_tracker->offsets_so_far());
        for (unsigned k = 0; k < d_ports.size(); ++k)
            take(k, samples[k], std::min<std::size_t>(count, available[k]));
        if (was_holding)
            return 0;

        const std::size_t length = std::min(room, least_held());
        for (unsigned k = 0; k < d_ports.size() && length > 0; ++k)
            give(k, static_cast<gr_complex*>(outputs[k]), length);
        d_samples_given += length;
        if (d_tracker)
            watch(typed<const gr_complex>(outputs), length);
        return static_cast<int>(length);
    } catch (const std::exception& failure) {
        d_error.keep(*d_logger, failure);
        return WORK_DONE;
    }

    std::string error() const override { return d_error.message(); }

private:
    struct port {
        std::deque<gr_complex> held;
        //! Of the first sample held. Zeros put in front count backwards, so it starts high.
        std::uint64_t position = std::uint64_t{ 1 } << 32;
        std::size_t to_drop = 0;
        tag_queue tags;
        std::optional<double> rate;
    };

    bool has_ended(unsigned k) const
    {
        const auto reader = detail()->input(k);
        const gr::thread::scoped_lock lock(*reader->mutex());
        return reader->done() && reader->items_available() == 0;
    }

    bool has_any_ended() const
    {
        for (unsigned k = 0; k < d_ports.size(); ++k)
            if (has_ended(k))
                return true;
        return false;
    }

    std::size_t least_held() const
    {
        std::size_t least = d_ports.front().held.size();
        for (const port& one : d_ports)
            least = std::min(least, one.held.size());
        return least;
    }

    void take(unsigned k, const gr_complex* input, std::size_t length)
    {
        port& source = d_ports[k];
        std::vector<tag_t> tags;
        get_tags_in_window(tags, k, 0, length);
        for (const tag_t& tag : tags) {
            source.tags.add(tag.offset - nitems_read(k) + source.position + source.held.size(),
                            tag);
            if (!source.rate && tag.key == d_keys.rx_rate && finite_value(tag.value) > 0.0)
                source.rate = finite_value(tag.value);
        }
        source.held.insert(source.held.end(), input, input + length);
        discard(source, 0);
        consume(static_cast<int>(k), static_cast<int>(length));
    }

    void watch(const std::vector<const gr_complex*>& samples, std::size_t count)
    {
        const auto late = d_tracker->add(samples, count);
        if (late && (d_offsets.empty() || *late != std::vector<int>(late->size())))
            shift(*late);
    }

    //! Removes offsets that the outputs still have.
    void shift(const std::vector<int>& late)
    {
        std::vector<int> before = d_offsets;
        before.resize(late.size());
        std::vector<int> after(late.size());
        std::transform(before.begin(), before.end(), late.begin(), after.begin(), std::plus());
        // Once samples have left, the latest antenna goes straight through and the others wait.
        const int wait = d_holding ? 0
                                   : *std::max_element(after.begin(), after.end()) -
                                         *std::max_element(before.begin(), before.end());
        for (std::size_t k = 0; k < d_ports.size(); ++k) {
            const int zeros = std::max(wait - late[k], 0);
            d_ports[k].held.insert(d_ports[k].held.begin(), zeros, 0);
            d_ports[k].position -= zeros;
            discard(d_ports[k], std::max(late[k] - wait, 0));
        }
        d_holding = false;
        if (d_tracker) {
            after = frontend::from_earliest(after);
            report(late);
        }
        {
            const std::scoped_lock lock(d_mutex);
            d_offsets = after;
        }
        message_port_pub(d_offsets_key, pmt::dict_add(pmt::make_dict(), d_offsets_key,
                                                      pmt::init_s32vector(after.size(), after)));
    }

    void report(const std::vector<int>& late)
    {
        if (late == std::vector<int>(late.size())) {
            d_logger->info("found no offsets between the antennas");
            return;
        }
        const std::string line = fmt::format(
            "the antennas were out of step; removed offsets of {} samples from sample {} on",
            fmt::join(late, ", "), d_samples_given);
        d_logger->info("{:s}", line);
        if (d_shift_handler)
            d_shift_handler(line);
    }

    void give(unsigned k, gr_complex* output, std::size_t length)
    {
        port& source = d_ports[k];
        std::copy(source.held.begin(), source.held.begin() + static_cast<std::ptrdiff_t>(length),
                  output);
        while (auto tag = source.tags.take_before(source.position + length)) {
            if (tag->offset < source.position && tag->key == d_keys.rx_time) {
                if (!source.rate)
                    continue; // no time is better than a wrong one
                const auto skipped = static_cast<double>(source.position - tag->offset);
                tag->value = later_time(tag->value, skipped / *source.rate);
            }
            tag->offset =
                std::max(tag->offset, source.position) - source.position + nitems_written(k);
            add_item_tag(k, *tag);
        }
        discard(source, length);
    }

    //! What is not held yet goes when it comes.
    static void discard(port& source, std::size_t length)
    {
        source.to_drop += length;
        length = std::min(source.to_drop, source.held.size());
        source.to_drop -= length;
        source.held.erase(source.held.begin(),
                          source.held.begin() + static_cast<std::ptrdiff_t>(length));
        source.position += length;
    }

    const stream_keys& d_keys = stream_keys::get();
    const pmt::pmt_t d_offsets_key = pmt::intern("offsets");
    const std::vector<int> d_given;
    std::vector<port> d_ports;
    std::optional<frontend::offset_tracker> d_tracker; // nothing if the offsets are given
    bool d_holding = true; // the first samples wait for the first offsets
    std::uint64_t d_samples_given = 0;
    std::function<void(const std::string&)> d_shift_handler;

    first_error d_error;
    mutable std::mutex d_mutex; // guards the scheduler's writing against other threads' reading
    std::vector<int> d_offsets;
};

} // namespace

aligner_cc::sptr aligner_cc::make(int num_inputs, int max_offset, const std::vector<int>& offsets)
{
    return gnuradio::make_block_sptr<aligner_impl>(num_inputs, max_offset, offsets);
}

} // namespace gr::bca
