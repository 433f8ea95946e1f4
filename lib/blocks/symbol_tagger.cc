// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/symbol_tagger.h"

#include "blocks/stream_keys.h"
#include "blocks/tag_values.h"

#include <algorithm>
#include <cmath>

namespace gr::bca {
namespace {

// Bounds the memory of an idle port.
constexpr std::size_t most_waiting = 1 << 14;

} // namespace

void symbol_tagger::add_upstream(const tag_t& tag)
{
    d_waiting.push_back(tag);
    if (d_waiting.size() <= most_waiting)
        return;
    // Of the older half, only the last value of each key still holds.
    const auto half = d_waiting.begin() + most_waiting / 2;
    std::deque<tag_t> kept(half, d_waiting.end());
    std::vector<pmt::pmt_t> keys;
    for (auto old = std::make_reverse_iterator(half); old != d_waiting.rend(); ++old) {
        if (keys.size() < most_waiting / 4 &&
            std::find(keys.begin(), keys.end(), old->key) == keys.end()) {
            keys.push_back(old->key);
            kept.push_front(*old);
        }
    }
    d_waiting = std::move(kept);
}

bool symbol_tagger::note_timing(const tag_t& tag)
{
    const auto& keys = stream_keys::get();
    if (tag.key == keys.rx_time && time_value(tag.value)) {
        d_time = tag;
        return true;
    }
    if (tag.key != keys.rx_rate || !(finite_value(tag.value) > 0.0))
        return false;
    if (d_rate && d_time) { // the samples since the stamp came at the old rate
        const auto samples = static_cast<double>(tag.offset - d_time->offset);
        d_time->value = later_time(d_time->value, samples / *finite_value(d_rate->value));
        d_time->offset = tag.offset;
    }
    d_rate = tag;
    return true;
}

void symbol_tagger::state_timing(const symbol_block& block,
                                 std::uint64_t index,
                                 std::vector<tag_t>& tags)
{
    const auto add = [&](tag_t tag, pmt::pmt_t value) {
        tag.offset = index;
        tag.value = std::move(value);
        tags.push_back(tag);
    };
    if (!d_rate) { // a time cannot be moved without it, so it is told once, as it came
        if (d_time)
            add(*d_time, d_time->value);
        d_time.reset();
        return;
    }
    const double rate = *finite_value(d_rate->value);
    add(*d_rate, pmt::from_double(rate * block.symbol_rate));
    if (d_time) {
        const double peak = block.input_offset + static_cast<double>(index) / block.symbol_rate;
        add(*d_time,
            later_time(d_time->value, (peak - static_cast<double>(d_time->offset)) / rate));
    }
}

std::vector<tag_t> symbol_tagger::tags_for(const symbol_block& block, const pmt::pmt_t& source)
{
    const auto& keys = stream_keys::get();
    std::vector<tag_t> tags;
    // The symbols' clock starts anew after a pause.
    const std::uint64_t none = block.symbols.size();
    std::uint64_t retimed = block.follows_on ? none : 0;
    for (; !d_waiting.empty(); d_waiting.pop_front()) {
        tag_t& tag = d_waiting.front();
        const double delay = static_cast<double>(tag.offset) - block.input_offset;
        const auto index =
            static_cast<std::uint64_t>(std::max(std::round(delay * block.symbol_rate), 0.0));
        if (index >= block.symbols.size())
            break;
        if (retimed < index) {
            state_timing(block, retimed, tags);
            retimed = none;
        }
        if (note_timing(tag)) {
            retimed = index;
        } else {
            tag.offset = index;
            tags.push_back(tag);
        }
    }
    if (retimed != none)
        state_timing(block, retimed, tags);

    const auto add = [&](const pmt::pmt_t& key, pmt::pmt_t value, std::uint64_t index = 0) {
        tag_t& tag = tags.emplace_back();
        tag.offset = index;
        tag.key = key;
        tag.value = std::move(value);
        tag.srcid = source;
    };
    if (block.new_source)
        add(keys.new_source, pmt::PMT_T);
    add(keys.sinr, pmt::from_double(block.sinr_db));
    add(keys.locked, pmt::from_bool(block.locked));
    add(keys.modulation, pmt::intern(block.modulation));
    add(keys.symbol_rate, pmt::from_double(block.symbol_rate));
    add(keys.carrier, pmt::from_double(block.carrier));
    add(keys.input_offset, pmt::from_double(block.input_offset));
    for (const std::size_t index : block.preambles)
        add(keys.preamble, pmt::PMT_T, index);
    std::stable_sort(tags.begin(), tags.end(), tag_t::offset_compare);
    return tags;
}

} // namespace gr::bca
