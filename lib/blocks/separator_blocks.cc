// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/bca/separator.h>
#include <gnuradio/bca/separator_cc.h>
#include <gnuradio/block_detail.h>

namespace gr::bca {
namespace {

class stream_adapter final : public separator_cc
{
public:
    explicit stream_adapter(const separator_settings& s)
        : gr::block("separator_cc",
                    io_signature::make(s.num_inputs, s.num_inputs, sizeof(sample_type)),
                    io_signature::make(s.num_outputs, s.num_outputs, sizeof(sample_type))),
          d_separator(s)
    {
        set_output_multiple(s.block_length);
        set_tag_propagation_policy(TPP_DONT);
    }

    int delay() const override { return d_separator.delay(); }

    void forecast(int, gr_vector_int& required) override
    {
        std::fill(required.begin(), required.end(), next_length());
    }

    int general_work(int,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        const int length = next_length();
        if (*std::min_element(available.begin(), available.end()) < length)
            return 0;
        const auto& report =
            d_separator.process(reinterpret_cast<const sample_type* const*>(inputs.data()),
                                reinterpret_cast<sample_type* const*>(outputs.data()),
                                length);
        for (unsigned k = 0; k < outputs.size(); ++k) {
            const auto& port = report.ports[k];
            add_item_tag(k, nitems_written(k), d_sinr, pmt::from_double(port.sinr_db));
            add_item_tag(k, nitems_written(k), d_locked, pmt::from_bool(port.locked));
            if (port.new_source)
                add_item_tag(k, nitems_written(k), d_new_source, pmt::PMT_T);
        }
        consume_each(static_cast<int>(report.length));
        return static_cast<int>(report.length);
    }

private:
    int next_length()
    {
        int length = output_multiple();
        for (int i = 0; i < detail()->ninputs(); ++i) {
            const auto reader = detail()->input(i);
            const gr::thread::scoped_lock lock(*reader->mutex());
            if (reader->done())
                length = std::min(length, std::max(reader->items_available(), 1));
        }
        return length;
    }

    separator<sample_type> d_separator;
    const pmt::pmt_t d_sinr = pmt::intern("sinr");
    const pmt::pmt_t d_locked = pmt::intern("locked");
    const pmt::pmt_t d_new_source = pmt::intern("new_source");
};

} // namespace

separator_cc::sptr separator_cc::make(int num_inputs,
                                      int num_outputs,
                                      int block_length,
                                      bca::objective objective,
                                      double alpha,
                                      bool refine,
                                      bool remove_dc,
                                      int taps,
                                      bool bursts)
{
    separator_settings settings{ num_inputs, num_outputs, block_length };
    settings.objective = objective;
    settings.alpha = alpha;
    settings.refine = refine;
    settings.remove_dc = remove_dc;
    settings.taps = taps;
    settings.bursts = bursts;
    validate(settings);
    return gnuradio::make_block_sptr<stream_adapter>(settings);
}

} // namespace gr::bca
