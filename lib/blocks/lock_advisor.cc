// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/lock_advisor.h"

#include <algorithm>
#include <utility>

namespace gr::bca {
namespace {

// Far more than the two blocks that recovery from a change takes, and few enough for a short
// capture to get its explanation.
constexpr int patience_in_blocks = 16;
// Reports on single blocks waver, so a few good ones do not clear a stretch.
constexpr double lasting_share = 0.75;

} // namespace

lock_advisor::lock_advisor(int block_length, bool fixed_taps)
    : d_patience(std::size_t{ patience_in_blocks } * std::max(block_length, default_block_length)),
      d_fixed_taps(fixed_taps)
{
}

bool lock_advisor::is_troubled(const block_report& report)
{
    bool any_locked = false;
    bool any_unlocked = false;
    for (const auto& port : report.ports) {
        any_locked |= port.locked;
        any_unlocked |= port.active && !port.locked;
    }
    d_has_locked |= any_locked;
    // Silence between transmissions is no trouble. Echoes are, even when they allow a lock.
    if (report.obstacle == obstacle::NO_SIGNAL)
        return !d_has_locked;
    return report.obstacle == obstacle::ECHOES || any_unlocked || !any_locked;
}

std::optional<lock_advisor::advice> lock_advisor::observe(const block_report& report)
{
    d_tally.all += report.length;
    if (is_troubled(report)) {
        d_tally.troubled += report.length;
        if (report.obstacle != obstacle::NONE)
            d_tally.blamed_on[static_cast<std::size_t>(report.obstacle)] += report.length;
    }
    if (d_tally.all < d_patience)
        return std::nullopt;

    const auto stretch = std::exchange(d_tally, {});
    const auto& blame = stretch.blamed_on;
    const auto likeliest = std::max_element(blame.begin(), blame.end()) - blame.begin();
    const auto cause = static_cast<obstacle>(likeliest);
    const bool lasted =
        static_cast<double>(stretch.troubled) >= lasting_share * static_cast<double>(stretch.all);
    const bool outdated = cause == obstacle::NO_SIGNAL && d_has_locked;
    if (!lasted || outdated || std::exchange(d_explained[likeliest], true))
        return std::nullopt;
    return advice{ explain(cause), cause != obstacle::NO_SIGNAL };
}

std::string lock_advisor::explain(obstacle cause) const
{
    switch (cause) {
    case obstacle::NO_SIGNAL:
        return "waiting: no signal stands out from the noise yet; if one is on the air, check the "
               "frequency, the gain and the antennas";
    case obstacle::TOO_MANY_TRANSMITTERS:
        return "no lock: there seem to be too many transmitters for the antennas, or ones that "
               "nothing tells apart; select a narrower channel or add antennas";
    case obstacle::ECHOES:
        return std::string("echoes or late channels spoil the separation; ") +
               (d_fixed_taps ? "set taps=0"
                             : "put the aligner first, or select a narrower channel");
    case obstacle::NONE:
        break;
    }
    return "no lock on at least one output, for no clear reason; its signal may be too weak, "
           "or the antennas may not tell it from another";
}

} // namespace gr::bca
