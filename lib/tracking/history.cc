// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/history.h"

#include <gnuradio/bca/settings.h>

#include <algorithm>
#include <cstring>

namespace gr::bca {
namespace {

// Zeros before the first sample: the longest delay, and the filter's reach beyond it.
constexpr Index lead_in = max_coefficients / 2 + longest_reach;
constexpr Index lead_out = longest_reach;
// Samples in a cache line.
constexpr Index line = 8;

} // namespace

void history::make_room(instant from, instant to, instant needed)
{
    const instant begin = std::clamp(needed, d_begin, from);
    const Index kept = from - begin;
    // A short history goes back to the front each time, and so stays in the cache.
    if (row(to) + lead_out <= d_samples.rows() && row(begin) < lead_in + kept) {
        return;
    }
    const Index front = lead_in + (line - kept % line) % line;
    const Index rows = front + (to - begin) + lead_out;
    if (rows > d_samples.rows()) {
        // An odd number of lines apart, the antennas do not compete for the same cache sets.
        const Index grown = ((rows + kept) / line + 1) / 2 * 2 * line + line;
        d_samples.conservativeResize(grown, Eigen::NoChange);
        d_flags.conservativeResize(grown);
    }
    const auto move_to_front = [&](auto* first) {
        std::memmove(first + front, first + row(begin),
                     (std::clamp(d_end, from, to) - begin) * sizeof(*first));
        std::fill_n(first, front, 0.0F);
    };
    for (Index a = 0; a < d_samples.cols(); ++a) {
        move_to_front(d_samples.col(a).data());
    }
    move_to_front(d_flags.data());
    d_origin = begin - front;
    d_begin = begin;
}

void history::append(
    const sample* const* inputs, instant from, Index length, instant needed, instant judged)
{
    make_room(from, from + length, needed);
    const instant fresh = std::clamp(judged, from, from + length);
    d_end = from + length;
    for (Index a = 0; a < d_samples.cols(); ++a) {
        std::copy_n(inputs[a], length, &d_samples(row(from), a));
    }
    d_samples.middleRows(row(d_end), lead_out).setZero();
    d_flags.segment(row(fresh), d_end - fresh).setOnes();
    d_flags.segment(row(d_end), lead_out).setZero();
}

window history::view(instant from, instant to) const
{
    return { signal_set(d_samples).part(row(from), to - from), d_flags.data() + row(from), from,
             from < d_last_clipped };
}

Eigen::Ref<waveforms> history::samples(instant from, instant to)
{
    return d_samples.middleRows(row(from), to - from);
}

Eigen::Ref<Eigen::ArrayXf> history::flags(instant from, instant to)
{
    return d_flags.segment(row(from), to - from);
}

} // namespace gr::bca
