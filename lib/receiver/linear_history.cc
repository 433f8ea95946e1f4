// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/linear_history.h"

namespace gr::bca {

void linear_history::append(const std::vector<linear_output>& outputs,
                            instant start,
                            instant needed)
{
    for (linear_transmission& one : d_transmissions) {
        one.on_air = one.on_air && std::any_of(outputs.begin(), outputs.end(), [&](auto& output) {
                         return output.source.id == one.id;
                     });
        // Half at a time, so that each sample is moved once.
        if (one.on_air && needed - one.start > one.end() - needed) {
            one.samples.erase(one.samples.begin(), one.samples.begin() + (needed - one.start));
            one.start = needed;
        }
    }
    const auto is_over = [&](const auto& one) { return !one.on_air && one.end() <= needed; };
    d_transmissions.erase(std::remove_if(d_transmissions.begin(), d_transmissions.end(), is_over),
                          d_transmissions.end());
    for (const linear_output& output : outputs) {
        auto one = std::find_if(d_transmissions.begin(), d_transmissions.end(), [&](auto& known) {
            return known.on_air && known.id == output.source.id;
        });
        if (one == d_transmissions.end()) {
            one = d_transmissions.insert(one, { output.source.id, start, {}, {} });
        }
        const sample* first = output.samples.data();
        one->samples.insert(one->samples.end(), first, first + output.samples.size());
        one->fit = output.source.fit;
        one->locked = output.locked;
    }
}

} // namespace gr::bca
