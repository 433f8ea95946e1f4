// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/slow_carriers.h"

#include "estimation/linear_algebra.h"

namespace gr::bca {
namespace {

//! A radio's own DC has nothing to do with any transmitter's direction. One that lies in those
//! directions alone is a carrier near the centre, and stays.
void release_by_direction(estimate& state, double time)
{
    // Of a DC at random, one spare antenna in three gets less than this share once in 250.
    constexpr double least_share = 0.002;
    if (state.size() == 0 || state.size() == state.antennas() || state.has_carriers()) {
        return;
    }
    matrix directions(state.size(), state.antennas());
    for (int k = 0; k < state.size(); ++k) {
        directions.row(k) = state.transmitters[k].signature(time).adjoint();
    }
    const matrix dc = state.dc.terms[0].adjoint();
    matrix carriers =
        cholesky(times_adjoint(directions, directions)).divide(times_adjoint(dc, directions));
    if ((dc - times(carriers, directions)).squaredNorm() < least_share * dc.squaredNorm()) {
        for (int k = 0; k < state.size(); ++k) {
            const model_fit& fit = state.transmitters[k].fit;
            carriers(0, k) *= fit.reliable && std::norm(carriers(0, k)) > fit.misfit ? 0 : 1;
        }
        state.dc.terms[0] -= times(carriers, directions).adjoint();
        state.dc_memory = longest_memory;
    }
}

//! The message of AM lies on a line through its carrier, and is weaker than that.
void release_by_sidebands(estimate& state, const waveforms& residual, double time)
{
    const auto known = static_cast<Index>(state.size());
    matrix directions(known, state.antennas());
    for (int k = 0; k < known; ++k) {
        directions.row(k) = state.transmitters[k].signature(time).adjoint();
    }
    const matrix beams = cholesky(loaded(times_adjoint(directions, directions), 1e-6))
                             .divide(directions.adjoint())
                             .adjoint();
    for (int k = 0; k < known; ++k) {
        if (state.transmitters[k].is_modelled()) {
            continue;
        }
        const complex carrier = times(beams.row(k), state.dc.terms[0])(0, 0);
        const waveform z = combine(beams.row(k), residual);
        const waveform message = z.tail(z.size() - 1) - z.head(z.size() - 1);
        const complex square = inner(message, message.conjugate()) * std::conj(carrier * carrier);
        if (std::norm(carrier) > mean_power(z) &&
            square.real() > 0.5 * energy(message) * std::norm(carrier)) {
            state.dc.terms[0] -= carrier * directions.row(k).adjoint();
            state.dc_memory = longest_memory;
        }
    }
}

} // namespace

void release_carriers(channel_fit& fit, double time)
{
    release_by_direction(fit.state, time);
    if (fit.state.count_modelled() < fit.state.size() && fit.state.dc_memory > 0) {
        release_by_sidebands(fit.state, fit.residual, time);
    }
}

} // namespace gr::bca
