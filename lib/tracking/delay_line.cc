// SPDX-License-Identifier: GPL-3.0-or-later
#include "tracking/delay_line.h"

#include <algorithm>

namespace gr::bca {

delay_line::delay_line(int antennas, int taps)
    : d_history(taps - 1), d_lines(antennas), d_inputs(static_cast<std::size_t>(antennas) * taps)
{
    clear();
}

const kernels::sample* const* delay_line::present(const kernels::sample* const* antennas,
                                                  std::size_t length)
{
    if (d_history == 0) {
        return antennas;
    }
    for (std::size_t k = 0; k < d_lines.size(); ++k) {
        std::vector<kernels::sample>& line = d_lines[k];
        line.resize(d_history);
        line.insert(line.end(), antennas[k], antennas[k] + length);
        for (std::size_t tap = 0; tap <= d_history; ++tap) {
            d_inputs[tap * d_lines.size() + k] = line.data() + d_history - tap;
        }
    }
    return d_inputs.data();
}

void delay_line::consume(std::size_t length)
{
    if (d_history == 0 || length == 0) {
        return;
    }
    for (std::vector<kernels::sample>& line : d_lines) {
        std::copy_n(line.data() + length, d_history, line.data());
    }
}

void delay_line::clear()
{
    for (std::vector<kernels::sample>& line : d_lines) {
        line.assign(d_history, 0);
    }
}

} // namespace gr::bca
