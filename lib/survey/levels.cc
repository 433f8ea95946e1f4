// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/levels.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace gr::bca::survey {
namespace {

//! Chance can put a few samples on the highest step of a converter.
constexpr std::size_t least_pile = 8;

bool is_finite(sample value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

std::vector<sample> finite_samples(const std::vector<sample>& channel)
{
    std::vector<sample> good;
    std::copy_if(channel.begin(), channel.end(), std::back_inserter(good), is_finite);
    return good;
}

std::complex<double> mean_of(const std::vector<sample>& good)
{
    std::complex<double> sum = 0;
    for (const sample value : good) {
        sum += value;
    }
    return good.empty() ? 0 : sum / static_cast<double>(good.size());
}

/*!
 * The values that pile up at the top of one rail. A density falls toward its end unless something
 * cuts it off, so this needs no word on the converter's full scale, which files often lack.
 */
template <typename Rail>
std::size_t pile_at_top(const std::vector<sample>& good, Rail rail)
{
    float top = std::numeric_limits<float>::lowest();
    float next = top;
    std::size_t at_top = 0;
    std::size_t at_next = 0;
    for (const sample each : good) {
        const float value = rail(each);
        if (value > top) {
            next = std::exchange(top, value);
            at_next = std::exchange(at_top, 0);
        } else if (value < top && value > next) {
            next = value;
            at_next = 0;
        }
        at_top += value == top ? 1 : 0;
        at_next += value == next ? 1 : 0;
    }
    return at_top >= least_pile && at_next > 0 && at_top > at_next ? at_top : 0;
}

double clipped_share(const std::vector<sample>& good)
{
    const std::size_t clipped = pile_at_top(good, [](sample x) { return x.real(); }) +
                                pile_at_top(good, [](sample x) { return -x.real(); }) +
                                pile_at_top(good, [](sample x) { return x.imag(); }) +
                                pile_at_top(good, [](sample x) { return -x.imag(); });
    const bool is_real =
        std::all_of(good.begin(), good.end(), [](sample x) { return x.imag() == 0; });
    return static_cast<double>(clipped) / static_cast<double>(good.size() * (is_real ? 1 : 2));
}

} // namespace

levels measure_levels(const std::vector<sample>& channel)
{
    const std::vector<sample> good = finite_samples(channel);
    levels result;
    if (good.size() < channel.size()) {
        result.bad_share =
            1 - static_cast<double>(good.size()) / static_cast<double>(channel.size());
    }
    if (good.empty()) {
        return result;
    }
    const sample mean(mean_of(good)); // rounded like the samples, so that a constant leaves 0
    for (const sample value : good) {
        result.power += std::norm(std::complex<double>(value) - std::complex<double>(mean));
    }
    result.power /= static_cast<double>(good.size());
    result.dc_power = std::norm(std::complex<double>(mean));
    result.clipped_share = clipped_share(good);
    return result;
}

stretch centred(stretch channels)
{
    for (std::vector<sample>& channel : channels) {
        const sample mean(mean_of(finite_samples(channel)));
        for (sample& value : channel) {
            value = is_finite(value - mean) ? value - mean : 0;
        }
    }
    return channels;
}

} // namespace gr::bca::survey
