// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/oscillator.h"

#include <algorithm>

namespace gr::bca::frontend {
namespace {

//! Long enough for vector loops, and short enough for the first-level cache.
constexpr std::size_t tile_length = 256;

} // namespace

oscillator::oscillator(double frequency)
    : d_turn_step(std::polar(1.0, 2 * M_PI * frequency * tile_length))
{
    for (std::size_t n = 0; n < tile_length; ++n)
        d_tile.emplace_back(std::polar(1.0, 2 * M_PI * frequency * static_cast<double>(n)));
}

const sample* oscillator::next(std::size_t length)
{
    d_phasors.resize(length);
    for (std::size_t done = 0; done < length;) {
        const std::size_t run = std::min(length - done, tile_length - d_place);
        std::fill_n(&d_phasors[done], run, sample(d_turn));
        mix(&d_phasors[done], &d_tile[d_place], run);
        done += run;
        d_place = (d_place + run) % tile_length;
        if (d_place == 0)
            d_turn *= d_turn_step;
    }
    return d_phasors.data();
}

void mix(sample* samples, const sample* phasors, std::size_t length)
{
    // Spelled out: std::complex's care for infinities would keep the loop from being vectorised.
    for (std::size_t n = 0; n < length; ++n) {
        const sample x = samples[n];
        samples[n] = { x.real() * phasors[n].real() - x.imag() * phasors[n].imag(),
                       x.real() * phasors[n].imag() + x.imag() * phasors[n].real() };
    }
}

} // namespace gr::bca::frontend
