// SPDX-License-Identifier: GPL-3.0-or-later
#include "survey/taps.h"

#include <algorithm>
#include <array>

namespace gr::bca::survey {
namespace {

//! Enough for a filter to settle, so that it is not judged by its first block.
constexpr std::size_t blocks_tried = 16;
//! Each about doubles the reach of the last.
constexpr std::array taps_tried{ 5, 11, 23 };
//! Antennas times taps. The work grows with their cube, and this keeps a trial to about a second.
constexpr int most_coefficients_tried = 96;
//! For each transmitter. A smaller gain is within the tags' error, and not worth the work.
constexpr double clear_gain_db = 2;

stretch part_of(const stretch& channels, std::size_t start, std::size_t length)
{
    const auto first = static_cast<std::ptrdiff_t>(start);
    const auto last = static_cast<std::ptrdiff_t>(std::min(start + length, channels[0].size()));
    stretch part;
    for (const auto& channel : channels) {
        part.emplace_back(channel.begin() + first, channel.begin() + last);
    }
    return part;
}

//! Over the ports that `after` uses. Any further ones of `before` may have carried echoes.
double gain_db(const trial& after, const trial& before)
{
    double gain = 0;
    for (int rank = 0; rank < after.usual_ports; ++rank) {
        gain += (after.capacities_db[rank] - before.capacities_db[rank]) / after.usual_ports;
    }
    return gain;
}

// A suggestion reads long by the width of a pulse, so the trials work up from few taps.
tap_choice add_taps(const stretch& part, separator_settings settings, const trial& with_one)
{
    const int most =
        std::min(most_taps(settings),
                 std::max(most_coefficients_tried / settings.num_inputs, taps_tried.front()));
    tap_choice choice;
    trial chosen = with_one;
    for (const int taps : taps_tried) {
        if (settings.taps == most) {
            break;
        }
        settings.taps = std::min(taps, most);
        const trial next = try_separator<sample>(part, settings);
        // A filter that is longer than it need be can split one transmitter in two.
        if (choice.taps > 1 && next.usual_ports > chosen.usual_ports) {
            break;
        }
        // To free a port of an echo is a clear gain in itself.
        if (gain_db(next, chosen) > (next.usual_ports < chosen.usual_ports ? 0 : clear_gain_db)) {
            choice = { settings.taps, gain_db(next, with_one) };
            chosen = next;
        } else if (next.obstacle != obstacle::ECHOES) {
            break;
        }
    }
    return choice;
}

} // namespace

tap_choice choose_taps(const stretch& channels, separator_settings settings)
{
    settings.taps = 1;
    const std::size_t length = blocks_tried * std::max(settings.block_length, default_block_length);
    for (std::size_t start = 0; start < channels[0].size(); start += length) {
        const stretch part = part_of(channels, start, length);
        const trial with_one = try_separator<sample>(part, settings);
        if (with_one.obstacle == obstacle::ECHOES) {
            return add_taps(part, settings, with_one);
        }
        if (with_one.obstacle != obstacle::NO_SIGNAL) {
            break;
        }
    }
    return {};
}

} // namespace gr::bca::survey
