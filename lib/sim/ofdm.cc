// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/ofdm.h"

namespace gr::bca::sim {

ofdm_modulator::ofdm_modulator(const ofdm_layout& layout, double oversampling, double clock_phase)
    : d_layout(layout), d_subcarriers(layout.used + 1), d_step(1 / oversampling),
      d_clock(std::floor((1 + clock_phase) * (layout.size + layout.prefix))) // a symbol overdue
{
}

sample ofdm_modulator::next(symbol_source& symbols)
{
    const auto [size, used, prefix] = d_layout;
    const int below = used / 2;
    if (d_clock >= size + prefix) {
        d_clock -= size + prefix;
        for (int k = 0; k <= used; ++k)
            d_subcarriers[k] = k == used - below ? sample() : symbols.next();
    }
    const double angle = two_pi * (d_clock - prefix) / size;
    const std::complex<double> turn = std::polar(1.0, angle);
    std::complex<double> sum = 0;
    for (const sample value : d_subcarriers)
        sum = times(sum, turn) + std::complex<double>(value);
    d_clock += d_step;
    return sample(times(sum, std::polar(1 / std::sqrt(used), -below * angle)));
}

} // namespace gr::bca::sim
