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
Key commonest(const std::map<Key, std::size_t>& samples, Key otherwise)
{
    const auto most =
        std::max_element(samples.begin(), samples.end(),
                         [](const auto& a, const auto& b) { return a.second < b.second; });
    return most == samples.end() ? otherwise : most->first;
}

//! Sums up a separator's reports by their samples, since blocks differ in length.
class tally
{
public:
    void add(const block_report& report)
    {
        if (report.num_sources > 0) {
            std::size_t& samples = d_by_sources[report.num_sources];
            d_most_sources = std::max(d_most_sources, samples > 0 ? report.num_sources : 0);
            samples += report.length;
        }
        if (report.obstacle != obstacle::NO_SIGNAL) {
            d_by_obstacle[report.obstacle] += report.length;
        }
    }

    trial result() const
    {
        const int usual = commonest(d_by_sources, 0);
        return { usual, std::max(d_most_sources, usual),
                 commonest(d_by_obstacle, obstacle::NO_SIGNAL) };
    }

private:
    std::map<int, std::size_t> d_by_sources;
    std::map<obstacle, std::size_t> d_by_obstacle;
    int d_most_sources = 0;
};

} // namespace

template <typename Sample>
trial try_separator(const stretch& channels, const separator_settings& settings)
{
    const auto inputs = as_samples<Sample>(channels);
    std::vector<std::vector<Sample>> outputs(settings.num_outputs,
                                             std::vector<Sample>(settings.block_length));
    separator<Sample> engine(settings);

    tally reports;
    const std::size_t length = channels.front().size();
    for (std::size_t start = 0; start < length;) {
        const block_report& report =
            engine.process(pointers_into(inputs, start).data(), pointers_into(outputs).data(),
                           std::min<std::size_t>(settings.block_length, length - start));
        start += report.length;
        reports.add(report);
    }
    return reports.result();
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
