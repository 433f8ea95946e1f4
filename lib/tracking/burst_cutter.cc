// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/burst_cutter.h"

#include "estimation/change_point.h"

namespace gr::bca {
namespace {

// A change this near the end of the samples on offer may not show yet, so they wait for the next
// block: an eighth of them, and no more than this.
constexpr std::size_t held_back_part = 8;
constexpr std::size_t most_held_back = 256;
// A transmitter is hard to learn from fewer samples. If another joins it that soon, the two are
// learnt together.
constexpr std::size_t shortest_solo = 128;
// Whitened by the last block's moments, samples with nothing new in them stay below this power.
constexpr double familiar_power = 4;

} // namespace

std::size_t
burst_cutter::cut(const sample* const* inputs, std::size_t length, bool more, const ensemble& state)
{
    std::size_t end = first_change(inputs, 0, length);
    if (end == length) {
        return more ? length - std::min(length / held_back_part, most_held_back) : length;
    }
    while (end < std::min(shortest_solo, length)) {
        if (state.remembered > 0 &&
            state.whitener.whitened_power(d_block.moments()) < familiar_power) {
            break;
        }
        const double alone = power();
        const std::size_t next = first_change(inputs, end, length);
        if (power() < alone) {
            break;
        }
        end = next;
    }
    return end;
}

//! Splits at the clearest change until none is left, and leaves the samples before it loaded.
std::size_t
burst_cutter::first_change(const sample* const* inputs, std::size_t begin, std::size_t end)
{
    // Each split lies at an edge of a burst, and this many can come before the first is reached.
    constexpr int most_splits = 16;
    for (int split = 0;; ++split) {
        d_block.load(inputs, begin, end - begin);
        d_screen.apply(d_block);
        const std::size_t change = split < most_splits ? find_change(d_block, fine_changes) : 0;
        if (change == 0) {
            return end;
        }
        end = begin + change;
    }
}

double burst_cutter::power() const
{
    matrix covariance;
    centre(d_block.moments(), covariance);
    return covariance.trace().real();
}

} // namespace gr::bca
