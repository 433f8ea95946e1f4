// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/trial.h"

#include "frontend/channel_selector.h"

#include <algorithm>
#include <map>

namespace gr::bca::survey {
namespace {

template <typename Rows>
auto pointers_into(Rows& rows, std::size_t column = 0)
{
    std::vector<decltype(rows.front().data())> pointers;
    pointers.reserve(rows.size());
    for (auto& row : rows) {
        pointers.push_back(row.data() + column);
    }
    return pointers;
}

template <typename Sample>
std::vector<std::vector<Sample>> as_samples(const stretch& channels)
{
    if constexpr (std::is_same_v<Sample, sample>) {
        return channels;
    } else {
        std::vector<std::vector<float>> rows;
        for (const std::vector<sample>& channel : channels) {
            std::transform(channel.begin(), channel.end(),
                           rows.emplace_back(channel.size()).begin(),
                           [](sample value) { return value.real(); });
        }
        return rows;
    }
}

template <typename Key>
Key commonest(const std::map<Key, int>& blocks, Key otherwise)
{
    const auto most =
        std::max_element(blocks.begin(), blocks.end(),
                         [](const auto& a, const auto& b) { return a.second < b.second; });
    return most == blocks.end() ? otherwise : most->first;
}

} // namespace

template <typename Sample>
trial try_separator(const stretch& channels, const separator_settings& settings)
{
    const auto inputs = as_samples<Sample>(channels);
    std::vector<std::vector<Sample>> outputs(settings.num_outputs,
                                             std::vector<Sample>(settings.block_length));
    separator<Sample> engine(settings);

    trial result;
    std::map<int, int> blocks_by_count;
    std::map<obstacle, int> blocks_by_obstacle;
    const std::size_t length = channels.front().size();
    for (std::size_t start = 0; start < length;) {
        const block_report& report =
            engine.process(pointers_into(inputs, start).data(), pointers_into(outputs).data(),
                           std::min<std::size_t>(settings.block_length, length - start));
        start += report.length;
        if (report.num_sources > 0 && ++blocks_by_count[report.num_sources] > 1) {
            result.most_sources = std::max(result.most_sources, report.num_sources);
        }
        if (report.obstacle != obstacle::NO_SIGNAL) {
            ++blocks_by_obstacle[report.obstacle];
        }
        result.suggested_taps = std::max(result.suggested_taps, report.suggested_taps);
    }
    result.usual_sources = commonest(blocks_by_count, 0);
    result.most_sources = std::max(result.most_sources, result.usual_sources);
    result.obstacle = commonest(blocks_by_obstacle, obstacle::NO_SIGNAL);
    return result;
}

template trial try_separator<sample>(const stretch&, const separator_settings&);
template trial try_separator<float>(const stretch&, const separator_settings&);

stretch select_channel(
    const stretch& channels, double sample_rate, double offset, double bandwidth, bool remove_dc)
{
    frontend::channel_selector selector(static_cast<int>(channels.size()), sample_rate, offset,
                                        bandwidth, remove_dc);
    selector.push(pointers_into(channels).data(), channels.front().size());
    selector.finish();
    stretch selected(channels.size(), std::vector<sample>(selector.ready()));
    selector.pull(pointers_into(selected).data(), selector.ready());
    return selected;
}

} // namespace gr::bca::survey
