// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/upstream_tags.h"

#include "blocks/stream_keys.h"
#include "blocks/tag_values.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gr::bca {
namespace {

// Samples are lost whole, so a smaller error in time is rounding.
constexpr double smallest_gap = 0.5;

} // namespace

bool upstream_tags::receiver::retunes(const tag_t& rx_freq)
{
    const auto value = finite_value(rx_freq.value);
    if (!value)
        return false;
    const bool changed = frequency && *frequency != *value;
    frequency = value;
    return changed;
}

bool upstream_tags::receiver::skips(const tag_t& rx_time)
{
    const auto time = time_value(rx_time.value);
    if (!time)
        return false;

    const auto last =
        std::exchange(stamp, time_stamp{ rx_time.offset, time->seconds, time->fraction });
    if (!last)
        return false;
    const double elapsed = (time->seconds - last->seconds) + (time->fraction - last->fraction);
    const double samples = static_cast<double>(rx_time.offset) - static_cast<double>(last->offset);
    if (elapsed == 0 && samples == 0)
        return false;
    // Radios stamp the time anew when they have lost samples, so without a rate assume so.
    const auto expected_rate = rate ? rate : std::exchange(implied_rate, samples / elapsed);
    return !(expected_rate && std::abs(elapsed * *expected_rate - samples) < smallest_gap);
}

void upstream_tags::receiver::set_rate(std::uint64_t offset, double new_rate)
{
    // The samples since the last stamp came at the old rate.
    if (stamp && rate && offset > stamp->offset) {
        stamp->fraction += static_cast<double>(offset - stamp->offset) / *rate;
        stamp->offset = offset;
    }
    rate = new_rate;
}

upstream_tags::upstream_tags(const separator_settings& settings)
    : d_block_length(settings.block_length), d_marks_bursts(settings.bursts),
      d_receivers(settings.num_inputs)
{
}

// An earlier block's verdict on an input says nothing about our outputs.
bool upstream_tags::is_verdict(const pmt::pmt_t& key) const
{
    const auto& keys = stream_keys::get();
    const bool marks_burst = key == keys.burst || key == keys.burst_start || key == keys.burst_end;
    return key == keys.sinr || key == keys.locked || key == keys.new_source ||
           (d_marks_bursts && marks_burst);
}

void upstream_tags::add(int input, const tag_t& tag)
{
    const auto& keys = stream_keys::get();
    auto& source = d_receivers[input];
    if (tag.key == keys.rx_freq && source.retunes(tag))
        d_new_breaks.push_back({ tag.offset, true });
    if (tag.key == keys.rx_time && source.skips(tag))
        d_new_breaks.push_back({ tag.offset, false });
    if (tag.key == keys.rx_rate && finite_value(tag.value) > 0.0) {
        d_sample_rate = finite_value(tag.value);
        source.set_rate(tag.offset, *d_sample_rate);
    }
    if (!is_verdict(tag.key))
        d_new_tags.push_back(tag);
}

void upstream_tags::merge()
{
    if (d_new_tags.empty())
        return;
    merge_tags();
    merge_breaks();
}

void upstream_tags::merge_tags()
{
    std::stable_sort(d_new_tags.begin(), d_new_tags.end(), tag_t::offset_compare);
    // Equal tags print alike, so that few others need comparing.
    std::multimap<std::pair<std::uint64_t, std::string>, const tag_t*> seen;
    for (const auto& tag : d_new_tags) {
        const std::pair printed(tag.offset, pmt::write_string(pmt::cons(tag.key, tag.value)));
        const auto [first, last] = seen.equal_range(printed);
        const bool repeated = std::any_of(first, last, [&](const auto& peer) {
            return pmt::equal(peer.second->key, tag.key) &&
                   pmt::equal(peer.second->value, tag.value);
        });
        if (!repeated) {
            seen.emplace(printed, &tag);
            d_tags.push_back(tag);
        }
    }
    d_new_tags.clear();
}

void upstream_tags::merge_breaks()
{
    std::sort(d_new_breaks.begin(), d_new_breaks.end(),
              [](const auto& a, const auto& b) { return a.offset < b.offset; });
    for (const auto& next : d_new_breaks) {
        if (!next.retune) {
            // A run of close gaps counts once. It is usually a jittery clock on every packet, and
            // heeding it would leave no block long enough to learn from.
            const auto last_gap = std::exchange(d_last_gap, next.offset);
            if (last_gap && next.offset < *last_gap + d_block_length)
                continue;
        }
        d_breaks.push_back(next);
    }
    d_new_breaks.clear();
}

std::optional<tag_t> upstream_tags::take_tag_before(std::uint64_t end)
{
    if (d_tags.empty() || d_tags.front().offset >= end)
        return std::nullopt;
    const tag_t tag = d_tags.front();
    d_tags.pop_front();
    return tag;
}

std::optional<upstream_tags::stream_break> upstream_tags::take_break_at(std::uint64_t offset)
{
    if (d_breaks.empty() || d_breaks.front().offset > offset)
        return std::nullopt;
    const auto next = d_breaks.front();
    d_breaks.pop_front();
    return next;
}

std::uint64_t upstream_tags::unbroken_until(std::uint64_t end) const
{
    return d_breaks.empty() ? end : std::min(end, d_breaks.front().offset);
}

} // namespace gr::bca
