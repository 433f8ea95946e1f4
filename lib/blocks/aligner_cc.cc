// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/array_ports.h"
#include "blocks/stream_keys.h"
#include "blocks/tag_queue.h"
#include "blocks/tag_values.h"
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

class aligner_impl final : public aligner_cc
{
public:
    aligner_impl(int num_inputs, int max_offset, const std::vector<int>& given)
        : gr::block("aligner_cc", antenna_ports(num_inputs), antenna_ports(num_inputs)),
          d_max_offset(max_offset), d_given(given), d_ports(num_inputs)
    {
        validate(num_inputs, max_offset, given);
        d_capacity = frontend::stretch_length(max_offset);
        if (!given.empty())
            d_capacity =
                frontend::stretch_length(1) + *std::max_element(given.begin(), given.end());
        set_tag_propagation_policy(TPP_DONT);
        message_port_register_out(d_offsets_key);
    }

    std::vector<int> offsets() const override
    {
        const std::scoped_lock lock(d_mutex);
        return d_offsets;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        // Once aligned, the scheduler ends the block when it waits on an input that has ended.
        for (unsigned k = 0; k < d_ports.size(); ++k)
            required[k] = (d_offsets.empty() ? is_gathering(k) : d_ports[k].held.empty()) ? 1 : 0;
    }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        bool gathering = false;
        for (unsigned k = 0; k < d_ports.size(); ++k) {
            take(k, static_cast<const gr_complex*>(inputs[k]), available[k]);
            gathering = gathering || (d_offsets.empty() && is_gathering(k));
        }
        if (gathering)
            return 0;
        if (d_offsets.empty())
            align(d_given.empty() ? measure() : d_given);

        std::size_t length = noutput_items;
        for (const port& one : d_ports)
            length = std::min(length, one.held.size());
        for (unsigned k = 0; k < d_ports.size() && length > 0; ++k)
            give(k, static_cast<gr_complex*>(outputs[k]), length);
        return static_cast<int>(length);
    }

private:
    // Each input is buffered here, for a radio cannot write to one port far ahead of another.
    struct port {
        std::deque<gr_complex> held;
        std::uint64_t position = 0; // of the first sample held
        tag_queue tags;
        std::optional<double> rate;
    };

    bool is_gathering(unsigned k) const
    {
        const auto reader = detail()->input(k);
        const gr::thread::scoped_lock lock(*reader->mutex());
        return d_ports[k].held.size() < d_capacity &&
               !(reader->done() && reader->items_available() == 0);
    }

    void take(unsigned k, const gr_complex* input, std::size_t available)
    {
        port& source = d_ports[k];
        const std::size_t length = std::min(available, d_capacity - source.held.size());
        std::vector<tag_t> tags;
        get_tags_in_window(tags, k, 0, length);
        for (const tag_t& tag : tags) {
            source.tags.add(tag.offset - nitems_read(k) + source.position + source.held.size(),
                            tag);
            if (!source.rate && tag.key == d_keys.rx_rate && finite_value(tag.value) > 0.0)
                source.rate = finite_value(tag.value);
        }
        source.held.insert(source.held.end(), input, input + length);
        consume(static_cast<int>(k), static_cast<int>(length));
    }

    std::vector<int> measure()
    {
        frontend::stretch antennas;
        for (const port& one : d_ports)
            antennas.emplace_back(one.held.begin(), one.held.end());
        std::vector<int> found = frontend::find_offsets(antennas, d_max_offset);
        if (found == std::vector<int>(found.size()))
            d_logger->info("found no offsets between the antennas");
        else
            d_logger->info("removing the antennas' offsets of {} samples",
                           fmt::format("{}", fmt::join(found, ", ")));
        return found;
    }

    void align(const std::vector<int>& found)
    {
        for (std::size_t k = 0; k < d_ports.size(); ++k)
            discard(d_ports[k], std::min<std::size_t>(found[k], d_ports[k].held.size()));
        {
            const std::scoped_lock lock(d_mutex);
            d_offsets = found;
        }
        message_port_pub(d_offsets_key, pmt::dict_add(pmt::make_dict(), d_offsets_key,
                                                      pmt::init_s32vector(found.size(), found)));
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

    static void discard(port& source, std::size_t length)
    {
        source.held.erase(source.held.begin(),
                          source.held.begin() + static_cast<std::ptrdiff_t>(length));
        source.position += length;
    }

    const stream_keys& d_keys = stream_keys::get();
    const pmt::pmt_t d_offsets_key = pmt::intern("offsets");
    const int d_max_offset;
    const std::vector<int> d_given;
    std::size_t d_capacity = 0;
    std::vector<port> d_ports;

    mutable std::mutex d_mutex; // guards the scheduler's writing against other threads' reading
    std::vector<int> d_offsets;
};

} // namespace

aligner_cc::sptr aligner_cc::make(int num_inputs, int max_offset, const std::vector<int>& offsets)
{
    return gnuradio::make_block_sptr<aligner_impl>(num_inputs, max_offset, offsets);
}

} // namespace gr::bca
