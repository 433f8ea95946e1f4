// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/receiver_cc.h>

#include "blocks/array_ports.h"
#include "blocks/symbol_tagger.h"
#include "blocks/tracking_block.h"

#include <algorithm>

namespace gr::bca {
namespace {

class receiver_cc_impl final : public tracking_block<receiver_cc, receiver>
{
public:
    receiver_cc_impl(const separator_settings& settings, const preamble_list& preambles)
        : gr::block("receiver_cc",
                    antenna_ports(settings.num_inputs),
                    antenna_ports(settings.num_outputs)),
          tracking_block(/*offers_taps=*/false, settings, preambles), d_ports(settings.num_outputs)
    {
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), has_backlog() ? 0 : next_block_length(*this));
    }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    try {
        // No input is taken while symbols wait, so a slow consumer holds the source back.
        if (!has_backlog()) {
            // forecast() lets less than a block through only where the shortest input ends.
            const int usable = *std::min_element(available.begin(), available.end());
            receive(inputs, usable, noutput_items);
            if (usable == 0 && !has_backlog())
                return WORK_DONE;
        }
        for (unsigned k = 0; k < d_ports.size(); ++k)
            write(k, static_cast<gr_complex*>(outputs[k]), noutput_items);
        return WORK_CALLED_PRODUCE;
    } catch (const std::exception& error) {
        // Let through, it would end this thread alone and leave the flowgraph waiting for ever.
        d_error.keep(*d_logger, error);
        return WORK_DONE;
    }

private:
    //! What has been received and not yet written.
    struct port_queue {
        symbol_tagger tagger;
        std::deque<gr_complex> symbols;
        std::deque<tag_t> tags;
        std::uint64_t written = 0; //!< unlike nitems_written(), it survives a restart
    };

    bool has_backlog() const
    {
        return std::any_of(d_ports.begin(), d_ports.end(),
                           [](const port_queue& port) { return !port.symbols.empty(); });
    }

    void receive(const gr_vector_const_void_star& inputs, int usable, int room)
    {
        if (usable == 0) {
            const std::lock_guard lock(d_mutex);
            d_core.flush();
            queue_symbols();
            return;
        }
        const int length = std::min(usable, output_multiple());
        int done = 0;
        while (done + length <= std::min(usable, room)) {
            read_block(inputs, done, length);
            const std::lock_guard lock(d_mutex);
            const int unbroken = heed_breaks(length);
            d_report = d_core.process(d_inputs.data(), unbroken);
            while (const auto tag = d_upstream.take_tag_before(d_position + d_report.length)) {
                for (port_queue& port : d_ports)
                    port.tagger.add_upstream(*tag);
            }
            queue_symbols();
            done += finish_block(d_position);
        }
        consume_each(done);
    }

    void queue_symbols()
    {
        for (const symbol_block& next : d_core.take_symbols()) {
            port_queue& port = d_ports[next.port];
            for (tag_t& tag : port.tagger.tags_for(next, d_tag_source)) {
                tag.offset += port.written + port.symbols.size();
                port.tags.push_back(tag);
            }
            port.symbols.insert(port.symbols.end(), next.symbols.begin(), next.symbols.end());
        }
    }

    void write(unsigned index, gr_complex* output, int room)
    {
        port_queue& port = d_ports[index];
        const auto count = static_cast<int>(std::min<std::size_t>(port.symbols.size(), room));
        std::copy_n(port.symbols.begin(), count, output);
        port.symbols.erase(port.symbols.begin(), port.symbols.begin() + count);
        while (!port.tags.empty() && port.tags.front().offset < port.written + count) {
            tag_t& tag = port.tags.front();
            tag.offset = nitems_written(index) + (tag.offset - port.written);
            add_item_tag(index, tag);
            port.tags.pop_front();
        }
        port.written += count;
        produce(static_cast<int>(index), count);
    }

    std::vector<port_queue> d_ports;
};

} // namespace

receiver_cc::sptr
receiver_cc::make(int num_inputs, int num_outputs, int block_length, const preamble_list& preambles)
{
    const separator_settings settings{ num_inputs, num_outputs, block_length };
    // Before the constructor, where GNU Radio would refuse bad port counts in its own words.
    validate(settings, preambles);
    return gnuradio::make_block_sptr<receiver_cc_impl>(settings, preambles);
}

} // namespace gr::bca
