// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/radio_correction.h"

namespace gr::bca {
namespace {

bool amend(conditioner& front,
           history& past,
           const std::optional<iq_correction>& correction,
           estimate& state)
{
    if (correction) {
        front.amend(past, *correction);
        state.dc.terms[0] = (*correction)(state.dc.terms[0]);
    }
    return correction.has_value();
}

} // namespace

void correct_radio(conditioner& front, history& past, const window& samples, estimate& state)
{
    front.notch(past, samples.centred(samples.mean()), samples.start, false);
    for (const auto find : { find_lost_rail, find_swapped_rails, find_imbalance }) {
        amend(front, past, find(samples.centred(samples.mean())), state);
    }
}

bool correct_radio(conditioner& front, history& past, const adaptation& result, estimate& state)
{
    waveforms rest = beside_transmitters(result);
    front.follow_spurs(past, rest, result.samples.start);
    front.note_carriers(rest, result.state.carrier_frequencies);
    const window& samples = result.samples;
    const bool is_full = is_full_without_carriers(result);
    // In a full array the models may take up a strong spur. FSK and FM have lines of their own.
    const bool may_use_antennas =
        is_full &&
        std::none_of(result.references.begin(), result.references.end(), [](const model_fit& one) {
            return one.reliable && !one.model->has_symbols();
        });
    constexpr Index telling_window = 4096; // in which the antennas themselves show any strong spur
    const bool may_use_rest =
        !is_full || result.state.count_unreliable() == 0 || samples.length() >= telling_window;
    return (may_use_antennas &&
            front.notch(past, samples.centred(samples.mean()), samples.start, true)) ||
           (may_use_rest && front.notch(past, std::move(rest), samples.start, is_full)) ||
           amend(front, past, find_images(result), state);
}

} // namespace gr::bca
