// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/capture_tags.h"

#include "blocks/separator_keys.h"
#include "blocks/tag_values.h"

#include <cmath>
#include <utility>

namespace gr::bca {
namespace {

// rx_time alone cannot tell lost samples from a host clock that jitters, so the gap has its own
// tag.
const pmt::pmt_t& gap_key()
{
    static const pmt::pmt_t key = pmt::intern("rx_gap");
    return key;
}

const pmt::pmt_t& calibration_key()
{
    static const pmt::pmt_t key = pmt::intern("calibration");
    return key;
}

//! Without a sample rate, a gap is given in samples.
constexpr double nominal_rate = 1;

std::optional<double> number_within(const pmt::pmt_t& value, double lowest, double highest)
{
    const auto number = finite_value(value);
    return number >= lowest && number <= highest ? number : std::nullopt;
}

std::optional<double> non_negative(const pmt::pmt_t& value)
{
    return number_within(value, 0, static_cast<double>(capture::highest_index));
}

std::optional<capture::timestamp> to_time(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2) {
        return std::nullopt;
    }
    const auto seconds = non_negative(pmt::tuple_ref(value, 0));
    const auto fraction = number_within(pmt::tuple_ref(value, 1), -1, capture::highest_frequency);
    return seconds && fraction ? std::optional(capture::timestamp{} + *seconds + *fraction)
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

    const auto& keys = separator_keys::get();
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
        add(gap_key(), pmt::from_double(static_cast<double>(run.lost) /
                                        source.sample_rate.value_or(nominal_rate)));
    }
    if (std::exchange(d_calibrating, run.calibration) != run.calibration) {
        add(calibration_key(), pmt::from_bool(run.calibration));
    }
    return result;
}

void tag_facts::add(const tag_t& tag)
{
    using capture::highest_frequency;
    const auto& keys = separator_keys::get();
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
    } else if (tag.key == gap_key()) {
        gap = gap.value_or(0) + non_negative(tag.value).value_or(0);
    } else if (tag.key == calibration_key() && pmt::is_bool(tag.value)) {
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
