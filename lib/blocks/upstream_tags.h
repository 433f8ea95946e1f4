// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/settings.h>
#include <gnuradio/tags.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace gr::bca {

/*!
 * The tags of all antennas, merged into one stream, and the breaks in reception that they tell of.
 *
 * Offsets count the samples that the separator has taken since it was made.
 */
class upstream_tags
{
public:
    struct stream_break {
        std::uint64_t offset;
        bool retune; //!< otherwise samples were lost
    };

    explicit upstream_tags(const separator_settings& settings);

    //! Takes one input's tags in order. Inputs are added one by one, each over the same stretch.
    void add(int input, const tag_t& tag);
    //! Ends a stretch: merges what was added.
    void merge();

    //! Removes and returns the earliest tag, if it is before `end`.
    std::optional<tag_t> take_tag_before(std::uint64_t end);
    //! Removes and returns the earliest break, if it is at `offset` or before.
    std::optional<stream_break> take_break_at(std::uint64_t offset);
    //! The offset of the earliest break, or `end` if that is sooner.
    std::uint64_t unbroken_until(std::uint64_t end) const;

    //! For a restart, after which the samples that were read ahead are read again or gone.
    void drop_tags() { d_tags.clear(); }

    //! The latest `rx_rate`.
    std::optional<double> sample_rate() const { return d_sample_rate; }

private:
    struct time_stamp {
        std::uint64_t offset;
        double seconds; //!< whole, so that a double holds them exactly
        double fraction;
    };

    //! Kept for each input, since receivers may differ a little in frequency and time.
    struct receiver {
        std::optional<double> frequency;
        std::optional<double> rate;
        std::optional<time_stamp> stamp;
        std::optional<double> implied_rate; //!< by the last two stamps, for want of `rx_rate`

        bool retunes(const tag_t& rx_freq);
        bool skips(const tag_t& rx_time);
        void set_rate(std::uint64_t offset, double new_rate);
    };

    bool is_verdict(const pmt::pmt_t& key) const;
    void merge_tags();
    void merge_breaks();

    std::uint64_t d_block_length;
    bool d_marks_bursts;
    std::vector<receiver> d_receivers;
    std::optional<double> d_sample_rate;
    std::optional<std::uint64_t> d_last_gap;
    std::vector<tag_t> d_new_tags;
    std::vector<stream_break> d_new_breaks;
    std::deque<tag_t> d_tags;
    std::deque<stream_break> d_breaks;
};

} // namespace gr::bca
