// SPDX-License-Identifier: GPL-3.0-or-later
#include "models/recognition.h"

#include "estimation/significance.h"
#include "models/bounded.h"
#include "models/constant_envelope.h"
#include "models/linear_modulation.h"

namespace gr::bca {

bool is_better(const model_fit& challenger, const model_fit& holder)
{
    // Half a dB: less is within the scatter of a short stretch.
    constexpr double clear_gain = 0.89;
    // A constant envelope cannot see noise across the signal, and has twice the misfit for that. A
    // model that finds more noise along it than there is, is wrong.
    const bool contradicts = holder.reliable && challenger.model &&
                             !challenger.model->is_at_symbol_rate() &&
                             challenger.inverse_sinr > 1.2 * holder.inverse_sinr &&
                             holder.misfit > 1.5 * holder.inverse_sinr;
    // Nor can it see what clipping does to symbols, which is all across them.
    if (holder.reliable && !holder.model->has_symbols() && challenger.reliable &&
        challenger.model->is_at_symbol_rate()) {
        return challenger.misfit < 3 * holder.misfit;
    }
    return challenger.model && challenger.evidence > chance_gain(1, costly_alarm) && !contradicts &&
           (challenger.reliable || !holder.reliable) &&
           challenger.misfit < clear_gain * holder.misfit;
}

cleaned_signal recognise(const waveform_view& z, std::int64_t start)
{
    cleaned_signal best = constant_envelope()->clean(z, start);
    const auto consider = [&](cleaned_signal other) {
        const bool better = is_better(other, best);
        if (better) {
            best = std::move(other);
        }
        return better && best.reliable;
    };
    const bool sub_gaussian = best.evidence > chance_gain(0.5, harmless_alarm) &&
                              best.inverse_sinr < unknown_inverse_sinr;
    if (sub_gaussian && consider(fit_linear_modulation(z, start, std::nullopt))) {
        return best;
    }
    // No pulse leaves the envelope this steady.
    constexpr double steadiest_pulses = 0.01;
    constexpr Index fewest_samples = 96;
    // And every pulse colours the spectrum.
    const bool is_white_noise =
        !sub_gaussian &&
        static_cast<double>(z.size()) * std::pow(coherence(z, 1), 2) < -std::log(costly_alarm) &&
        z.size() >= 16 * fewest_samples;
    if (best.inverse_sinr > steadiest_pulses && z.size() >= fewest_samples && !is_white_noise) {
        const clock_search search(z);
        for (const symbol_clock clock : search.clocks()) {
            // Any matched filter passes a carrier, which keeps its phase from symbol to symbol.
            const auto apart = std::min<Index>(std::lround(3 / clock.rate), z.size() / 2);
            constexpr double keyed_carrier = 0.35; // half of the power, at an SNR of 4 dB
            if (coherence(z, apart) < keyed_carrier &&
                consider(fit_linear_modulation(z, start, clock))) {
                return best;
            }
        }
        if (const auto found = search.clock_of_square()) {
            cleaned_signal other = found->staggered ? fit_offset_qpsk(z, start, found->clock)
                                                    : fit_linear_modulation(z, start, found->clock);
            // GMSK is offset QPSK but for its pulse, and only a close fit tells them apart.
            constexpr double close_misfit = 0.03;
            if (!found->staggered || other.misfit < close_misfit) {
                consider(std::move(other));
            }
        }
    }
    if (sub_gaussian && !best.reliable) {
        consider(bounded()->clean(z, start));
    }
    return best;
}

} // namespace gr::bca
