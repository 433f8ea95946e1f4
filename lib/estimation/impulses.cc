// SPDX-License-Identifier: GPL-3.0-or-later
#include "estimation/impulses.h"

#include <algorithm>

namespace gr::bca {
namespace {

// The largest impulses hide smaller ones, which the next round then finds.
constexpr int most_rounds = 4;
// Enough samples for a median within a tenth.
constexpr std::size_t median_probes = 127;
// A chi-square of d real dimensions exceeds its median times (3 + 40 / d) about once in 10^7.
constexpr double outlier_factor = 3;
constexpr double outlier_tail = 40;
// More outliers than this within `crowd_reach` samples of one make it part of a transmission.
constexpr std::ptrdiff_t most_in_crowd = 24;
constexpr std::size_t crowd_reach = 32;

} // namespace

bool impulse_screen::apply(observation& block, std::size_t most)
{
    int round = 0;
    for (; round < most_rounds && block.count() > block.inputs(); ++round) {
        find_outliers(block);
        keep_isolated();
        if (d_impulses.empty()) {
            break;
        }
        if (d_impulses.size() > most) {
            std::sort(d_impulses.begin(), d_impulses.end(), [this](std::size_t a, std::size_t b) {
                return d_distances[a] > d_distances[b];
            });
            d_impulses.resize(most);
        }
        block.leave_out(d_impulses);
    }
    return round > 0;
}

void impulse_screen::find_outliers(observation& block)
{
    d_whitener.set(block.moments());
    d_rows = d_whitener.transform().bottomRows(block.inputs());
    block.mix(d_rows, d_whitened);
    d_distances.resize(d_whitened.padded());
    kernels::column_energy(d_whitened, d_distances.data());

    d_probes.clear();
    for (std::size_t n = 0; n < block.length(); n += block.length() / median_probes + 1) {
        if (block.block().kept[n] != 0) {
            d_probes.push_back(d_distances[n]);
        }
    }
    d_outliers.clear();
    d_outliers.reserve(block.length());
    if (d_probes.empty()) {
        return;
    }
    const auto median = d_probes.begin() + static_cast<std::ptrdiff_t>(d_probes.size() / 2);
    std::nth_element(d_probes.begin(), median, d_probes.end());
    const double limit =
        *median * (outlier_factor + outlier_tail / (block.rails() * block.inputs()));
    for (std::size_t n = 0; n < block.length(); ++n) {
        if (d_distances[n] > limit) {
            d_outliers.push_back(n);
        }
    }
}

void impulse_screen::keep_isolated()
{
    d_impulses.clear();
    d_impulses.reserve(d_outliers.capacity());
    auto first = d_outliers.begin();
    auto last = first;
    for (const std::size_t n : d_outliers) {
        while (*first + crowd_reach < n) {
            ++first;
        }
        while (last != d_outliers.end() && *last <= n + crowd_reach) {
            ++last;
        }
        if (last - first <= most_in_crowd) {
            d_impulses.push_back(n);
        }
    }
}

} // namespace gr::bca
