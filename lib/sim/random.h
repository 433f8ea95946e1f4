// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sim/numbers.h"

#include <cstddef>
#include <cstdint>
#include <limits>

namespace gr::bca::sim {

//! Each use has its own stream, so that changing one part of a scene leaves the others alone.
enum class purpose {
    SYMBOLS,
    COPULA,
    CLOCK,
    SLOTS,
    TIMING,
    MATRIX,
    LINK,
    NOISE,
    DC,
    IMPULSES,
    SPEECH,
    PHASE_NOISE,
    TUNER
};

//! SplitMix64: fast, and unlike <random>'s distributions the same with every standard library.
class random_stream
{
public:
    using result_type = std::uint64_t;

    random_stream(std::uint64_t seed, purpose use, std::uint64_t index = 0);

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
    result_type operator()()
    {
        result_type z = d_state += 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }

    //! In [0, 1), from as many bits as a double holds.
    double uniform()
    {
        return static_cast<double>(static_cast<std::int64_t>((*this)() >> 11)) * 0x1p-53;
    }
    double exponential() { return -std::log1p(-uniform()); }
    std::complex<double> phasor() { return std::polar(1.0, two_pi * uniform()); }
    double normal();
    //! Circular, of unit power.
    std::complex<double> complex_normal();
    void add_noise(sample* samples, std::size_t length, double power);

private:
    std::uint64_t d_state;
};

} // namespace gr::bca::sim
