// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/burst_marker.h"

namespace gr::bca {

auto burst_marker::observe(const block_report& report, std::uint64_t offset)
    -> const std::vector<edge>&
{
    d_edges.clear();
    for (int k = 0; k < static_cast<int>(d_open.size()); ++k) {
        const port_report& port = report.ports[k];
        const bool starts = port.active && (!d_open[k] || port.new_source);
        if (d_open[k] && (starts || !port.active))
            d_edges.push_back({ k, starts ? offset - 1 : offset, false });
        if (starts)
            d_edges.push_back({ k, offset, true });
        d_open[k] = port.active;
    }
    return d_edges;
}

auto burst_marker::finish(std::uint64_t length) -> const std::vector<edge>&
{
    d_edges.clear();
    for (int k = 0; k < static_cast<int>(d_open.size()); ++k) {
        if (d_open[k])
            d_edges.push_back({ k, length - 1, false });
        d_open[k] = false;
    }
    return d_edges;
}

} // namespace gr::bca
