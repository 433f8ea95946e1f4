// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/tag_runs.h"
#include "blocks/verdict.h"

#include <gnuradio/bca/sinr_meter.h>
#include <gnuradio/io_signature.h>

#include <stdexcept>

namespace gr::bca {
namespace {

template <typename Sample>
class sinr_meter_impl final : public sinr_meter<Sample>
{
public:
    explicit sinr_meter_impl(int decimation)
        : gr::block("sinr_meter",
                    io_signature::make(1, 1, sizeof(Sample)),
                    io_signature::make(1, 2, sizeof(float))),
          d_decimation(decimation)
    {
        if (decimation < 1)
            throw std::invalid_argument("decimation must be at least 1, not " +
                                        std::to_string(decimation));
        this->set_tag_propagation_policy(gr::block::TPP_DONT);
    }

    // It counts the samples between readings itself, so no buffer has to hold them all.
    void forecast(int /*noutput_items*/, gr_vector_int& required) override { required[0] = 1; }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& /*inputs*/,
                     gr_vector_void_star& outputs) override
    {
        const auto length = static_cast<int>(
            std::min<std::int64_t>(available[0], d_next + noutput_items * d_decimation));
        std::vector<tag_t> found;
        this->get_tags_in_window(found, 0, 0, length);
        int produced = 0;
        for_each_run(
            found, this->nitems_read(0), length, [&](int /*start*/, int end, const auto& tags) {
                for (const tag_t& tag : tags)
                    d_verdict.heed(tag);
                for (; d_next < end; d_next += d_decimation, ++produced) {
                    static_cast<float*>(outputs[0])[produced] =
                        static_cast<float>(d_verdict.sinr_db);
                    if (outputs.size() > 1)
                        static_cast<float*>(outputs[1])[produced] = d_verdict.locked ? 1 : 0;
                }
            });
        d_next -= length;
        this->consume_each(length);
        return produced;
    }

private:
    std::int64_t d_decimation;
    std::int64_t d_next = 0; // samples until the next reading
    verdict d_verdict;
};

} // namespace

template <typename Sample>
typename sinr_meter<Sample>::sptr sinr_meter<Sample>::make(int decimation)
{
    return gnuradio::make_block_sptr<sinr_meter_impl<Sample>>(decimation);
}

template class sinr_meter<gr_complex>;
template class sinr_meter<float>;

} // namespace gr::bca
