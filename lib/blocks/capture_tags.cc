// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/capture_tags.h"

#include "blocks/stream_keys.h"
#include "blocks/tag_values.h"

#include <cmath>
#include <utility>

namespace gr::bca {
namespace {

//! Without a sample rate, a gap is given in samples.
constexpr double nominal_rate = 1;
constexpr auto largest_count = static_cast<double>(capture::highest_index);
//! Seconds. Some sources never carry the fraction over, but none runs for 30,000 years.
constexpr double largest_fraction = 1e12;

std::optional<double> number_within(const pmt::pmt_t& value, double lowest, double highest)
{
    const auto number = finite_value(value);
    return number >= lowest && number <= highest ? number : std::nullopt;
}

std::optional<capture::timestamp> to_time(const pmt::pmt_t& value)
{
    const auto time = time_value(value);
    const bool plausible = time && time->seconds >= 0 && time->seconds <= largest_count &&
                           time->fraction >= -1 && time->fraction <= largest_fraction;
    return plausible ? std::optional(capture::timestamp{} + time->seconds + time->fraction)
                     : std::nullopt;
}

} // namespace

std::vector<tag_t> segment_tagger::tags(const capture::recording& source, std::size_t index)
{
    const capture::segment& run = source.segments[index];
    if (run.time || !source.sample_rate) {
        d_time = run.time;
    } else {
        const std::uint64_t since = index == 0 ? 0 : run.start - source.segments[index - 1].start;
        d_time = (index == 0 ? capture::timestamp{} : *d_time) +
                 static_cast<double>(since + run.lost) / *source.sample_rate;
    }

    const auto& keys = stream_keys::get();
    std::vector<tag_t> result;
    const auto add = [&](const pmt::pmt_t& key, const pmt::pmt_t& value) {
        result.emplace_back().key = key;
        result.back().value = value;
    };
    if (source.sample_rate) {
        add(keys.rx_rate, pmt::from_double(*source.sample_rate));
    }
    if (run.frequency) {
        add(keys.rx_freq, pmt::from_double(*run.frequency));
    }
    if (d_time) {
        add(keys.rx_time,
            pmt::make_tuple(pmt::from_uint64(d_time->seconds), pmt::from_double(d_time->fraction)));
    }
    if (index > 0 || run.lost > 0) {
        add(keys.rx_gap, pmt::from_double(static_cast<double>(run.lost) /
                                          source.sample_rate.value_or(nominal_rate)));
    }
    if (std::exchange(d_calibrating, run.calibration) != run.calibration) {
        add(keys.calibration, pmt::from_bool(run.calibration));
    }
    return result;
}

void tag_facts::add(const tag_t& tag)
{
    using capture::highest_frequency;
    const auto& keys = stream_keys::get();
    if (tag.key == keys.sinr) {
        sinr_db = finite_value(tag.value);
    } else if (tag.key == keys.locked) {
        locked = pmt::is_true(tag.value);
    } else if (tag.key == keys.new_source) {
        new_source = true;
    } else if (tag.key == keys.rx_rate) {
        rate = number_within(tag.value, capture::lowest_sample_rate, highest_frequency);
    } else if (tag.key == keys.rx_freq) {
        frequency = number_within(tag.value, -highest_frequency, highest_frequency);
    } else if (tag.key == keys.rx_time) {
        time = to_time(tag.value);
    } else if (tag.key == keys.rx_gap) {
        gap = gap.value_or(0) + number_within(tag.value, 0, largest_count).value_or(0);
    } else if (tag.key == keys.calibration && pmt::is_bool(tag.value)) {
        calibration = pmt::to_bool(tag.value);
    }
}

std::optional<capture::segment> tag_facts::segment_after(const capture::segment& last,
                                                         std::uint64_t position,
                                                         std::optional<double> sample_rate) const
{
    capture::segment next;
    next.frequency = frequency ? frequency : last.frequency;
    next.calibration = calibration.value_or(last.calibration);
    next.lost = capture::samples_in(gap.value_or(0), sample_rate.value_or(nominal_rate));
    if (last.time && sample_rate) {
        next.time =
            *last.time + static_cast<double>(position - last.start + next.lost) / *sample_rate;
    }
    const bool on_time = !time || (next.time && std::abs(*time - *next.time) * *sample_rate < 0.5);
    if (!on_time) {
        next.lost =
            gap || !next.time ? next.lost : capture::samples_in(*time - *next.time, *sample_rate);
        next.time = time;
    }
    const bool same =
        on_time && !gap && next.frequency == last.frequency && next.calibration == last.calibration;
    return same ? std::nullopt : std::optional(next);
}

std::optional<capture::verdict> tag_facts::verdict() const
{
    return sinr_db ? std::optional(capture::verdict{ *sinr_db, locked, new_source }) : std::nullopt;
}

} // namespace gr::bca
