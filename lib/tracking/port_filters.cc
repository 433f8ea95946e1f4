// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/port_filters.h"

namespace gr::bca {

matrix port_filters(const estimate& state, const port_map& ports, int taps)
{
    const Index antennas = state.antennas();
    const lag_range lags = state.filter.lags;
    taps = taps > 0 ? taps : 2 * lags.reach() + 1;
    matrix result = matrix::Zero(ports.size(), taps * antennas);
    for (int port = 0; port < ports.size(); ++port) {
        if (const auto index = ports.transmitter_on(port)) {
            result.row(port).segment((lags.first + taps / 2) * antennas, lags.size() * antennas) =
                state.filter.weights.row(*index);
        }
    }
    return result;
}

matrix port_responses(const estimate& state, const port_map& ports)
{
    const Index antennas = state.antennas();
    const lag_range lags = state.filter.lags;
    matrix result = matrix::Zero(ports.size(), antennas);
    for (int port = 0; port < ports.size(); ++port) {
        const auto index = ports.transmitter_on(port);
        for (int lag = lags.first; index && lag <= lags.last; ++lag) {
            const double centre = std::arg(state.transmitters[*index].autocorrelation_at(1));
            result.row(port) +=
                std::polar(1.0, -centre * lag) *
                state.filter.weights.row(*index).segment((lag - lags.first) * antennas, antennas);
        }
    }
    return result;
}

matrix port_channels(const estimate& state, const port_map& ports, double time)
{
    matrix result = matrix::Zero(state.antennas(), ports.size());
    for (int port = 0; port < ports.size(); ++port) {
        if (const auto index = ports.transmitter_on(port)) {
            result.col(port) = state.transmitters[*index].signature(time);
        }
    }
    return result;
}

} // namespace gr::bca
