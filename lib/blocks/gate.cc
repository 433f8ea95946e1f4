// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/tag_runs.h"
#include "blocks/verdict.h"

#include <gnuradio/bca/gate.h>
#include <gnuradio/io_signature.h>

#include <atomic>
#include <cmath>
#include <stdexcept>

namespace gr::bca {
namespace {

//! What a stream must be told again after some of its samples were dropped.
class missed_news
{
public:
    void heed(const tag_t& tag, std::uint64_t position, bool passed)
    {
        if (tag.key == d_keys.rx_rate && finite_value(tag.value) > 0.0) {
            d_time = time_at(position);
            d_time_position = position;
            d_rate = finite_value(tag.value);
        } else if (tag.key == d_keys.rx_time) {
            d_time = tag.value;
            d_time_position = position;
        }
        if (tag.key != d_keys.rx_rate && tag.key != d_keys.rx_freq && tag.key != d_keys.new_source)
            return;
        d_missed.erase(std::remove_if(d_missed.begin(), d_missed.end(),
                                      [&](const tag_t& old) { return old.key == tag.key; }),
                       d_missed.end());
        if (!passed)
            d_missed.push_back(tag);
    }

    //! The tags for the first sample after a gap, beside those that it has already.
    std::vector<tag_t> catch_up(std::uint64_t position, const std::vector<tag_t>& own)
    {
        const auto is_time = [&](const tag_t& tag) { return tag.key == d_keys.rx_time; };
        if (const auto now = time_at(position);
            now && std::none_of(own.begin(), own.end(), is_time)) {
            tag_t& time = d_missed.emplace_back();
            time.key = d_keys.rx_time;
            time.value = now;
        }
        return std::exchange(d_missed, {});
    }

private:
    //! Null if it is not known.
    pmt::pmt_t time_at(std::uint64_t position) const
    {
        if (!d_time || position == d_time_position)
            return d_time;
        return d_rate
                   ? later_time(d_time, static_cast<double>(position - d_time_position) / *d_rate)
                   : nullptr;
    }

    const stream_keys& d_keys = stream_keys::get();
    std::vector<tag_t> d_missed;
    std::optional<double> d_rate;
    pmt::pmt_t d_time;
    std::uint64_t d_time_position = 0;
};

template <typename Sample>
class gate_impl final : public gate<Sample>
{
public:
    gate_impl(double threshold_db, bool drop)
        : gr::block("gate",
                    io_signature::make(1, 1, sizeof(Sample)),
                    io_signature::make(1, 1, sizeof(Sample))),
          d_drop(drop)
    {
        set_threshold_db(threshold_db);
        this->set_tag_propagation_policy(gr::block::TPP_DONT);
    }

    double threshold_db() const override { return d_threshold_db; }

    void set_threshold_db(double threshold_db) override
    {
        if (std::isnan(threshold_db))
            throw std::invalid_argument("threshold_db must be a number");
        d_threshold_db = threshold_db;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override { required[0] = 1; }

    int general_work(int noutput_items,
                     gr_vector_int& available,
                     gr_vector_const_void_star& inputs,
                     gr_vector_void_star& outputs) override
    {
        const auto* input = static_cast<const Sample*>(inputs[0]);
        auto* output = static_cast<Sample*>(outputs[0]);
        const int length = std::min(noutput_items, available[0]);
        std::vector<tag_t> found;
        this->get_tags_in_window(found, 0, 0, length);
        int produced = 0;
        for_each_run(found, this->nitems_read(0), length,
                     [&](int start, int end, const auto& tags) {
                         for (const tag_t& tag : tags)
                             d_verdict.heed(tag);
                         const bool open = d_verdict.locked && d_verdict.sinr_db >= d_threshold_db;
                         pass_tags(tags, d_position + start, produced, open || !d_drop);
                         if (open)
                             std::copy(input + start, input + end, output + produced);
                         else if (!d_drop)
                             std::fill_n(output + produced, end - start, Sample());
                         produced += open || !d_drop ? end - start : 0;
                     });
        d_position += length;
        this->consume_each(length);
        return produced;
    }

private:
    void pass_tags(std::vector<tag_t> tags, std::uint64_t position, int produced, bool passed)
    {
        for (const tag_t& tag : tags)
            d_news.heed(tag, position, passed);
        const bool after_gap = std::exchange(d_dropping, !passed);
        if (!passed)
            return;
        if (after_gap) {
            const std::vector<tag_t> news = d_news.catch_up(position, tags);
            tags.insert(tags.begin(), news.begin(), news.end());
        }
        for (tag_t& tag : tags) {
            tag.offset = this->nitems_written(0) + produced;
            this->add_item_tag(0, tag);
        }
    }

    std::atomic<double> d_threshold_db = 0;
    bool d_drop;
    bool d_dropping = false;
    std::uint64_t d_position = 0; // unlike nitems_read(), it survives a restart
    verdict d_verdict;
    missed_news d_news;
};

} // namespace

template <typename Sample>
typename gate<Sample>::sptr gate<Sample>::make(double threshold_db, bool drop)
{
    return gnuradio::make_block_sptr<gate_impl<Sample>>(threshold_db, drop);
}

template class gate<gr_complex>;
template class gate<float>;

} // namespace gr::bca
