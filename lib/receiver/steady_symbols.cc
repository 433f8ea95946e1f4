// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/steady_symbols.h"

#include "models/constant_envelope.h"
#include "models/linear_modulation.h"

namespace gr::bca {
namespace {

const modem_state& state_of(const model_fit& fit)
{
    return static_cast<const linear_modulation&>(*fit.model).state();
}

bool is_rectangular(const model_fit& fit)
{
    return fit.reliable && state_of(fit).pulse->rolloff() == pulse_shape::rectangular;
}

} // namespace

std::optional<modem_state> find_steady_symbols(const waveform_view& z, std::int64_t start)
{
    const clock_search search(z);
    for (const symbol_clock clock : search.clocks()) {
        cleaned_signal fit = fit_linear_modulation(z, start, clock);
        if (!is_rectangular(fit)) {
            fit = fit_rails_in_turn(z, start, clock);
        }
        if (is_rectangular(fit)) {
            return state_of(fit);
        }
    }
    // GMSK is offset QPSK but for its pulse, so the model that needs less noise is right.
    if (const auto found = search.clock_of_square(); found && found->staggered) {
        const cleaned_signal fit = fit_offset_qpsk(z, start, found->clock);
        if (fit.reliable && fit.inverse_sinr < constant_envelope()->clean(z, start).inverse_sinr) {
            return state_of(fit);
        }
    }
    return std::nullopt;
}

} // namespace gr::bca
