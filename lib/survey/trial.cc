// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/trial.h"

#include "frontend/channel_selector.h"

#include <algorithm>
#include <cmath>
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

std::vector<double> ranked_capacities_db(const block_report& report)
{
    std::vector<double> capacities;
    for (const port_report& port : report.ports) {
        if (port.active) {
            capacities.push_back(10 * std::log10(1 + std::pow(10, port.sinr_db / 10)));
        }
    }
    std::sort(capacities.rbegin(), capacities.rend());
    return capacities;
}

//! Sums up a separator's reports.
class tally
{
public:
    void add(const block_report& report)
    {
        if (report.num_sources > 0 && ++d_blocks_by_sources[report.num_sources] > 1) {
            d_most_sources = std::max(d_most_sources, report.num_sources);
        }
        if (report.obstacle != obstacle::NO_SIGNAL) {
            ++d_blocks_by_obstacle[report.obstacle];
        }
        if (report.suggested_taps > 0) {
            ++d_blocks_by_taps[report.suggested_taps];
        }
        const std::vector<double> used = ranked_capacities_db(report);
        d_capacity_sums.resize(report.ports.size());
        for (std::size_t rank = 0; rank < used.size(); ++rank) {
            d_capacity_sums[rank] += static_cast<double>(report.length) * used[rank];
        }
        if (!used.empty()) {
            ++d_blocks_by_ports[static_cast<int>(used.size())];
            d_samples += static_cast<double>(report.length);
        }
    }

    trial result() const
    {
        trial summed;
        summed.usual_sources = commonest(d_blocks_by_sources, 0);
        summed.most_sources = std::max(d_most_sources, summed.usual_sources);
        summed.obstacle = commonest(d_blocks_by_obstacle, obstacle::NO_SIGNAL);
        summed.suggested_taps = commonest(d_blocks_by_taps, 0);
        summed.usual_ports = commonest(d_blocks_by_ports, 0);
        for (const double sum : d_capacity_sums) {
            summed.capacities_db.push_back(sum / std::max(d_samples, 1.0));
        }
        return summed;
    }

private:
    std::map<int, int> d_blocks_by_sources;
    std::map<obstacle, int> d_blocks_by_obstacle;
    std::map<int, int> d_blocks_by_taps;
    std::map<int, int> d_blocks_by_ports;
    int d_most_sources = 0;
    double d_samples = 0;
    std::vector<double> d_capacity_sums;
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
