// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <vector>

namespace gr::bca::frontend {

using sample = std::complex<float>;

//! The first samples of each antenna. Their lengths may differ, and they may hold bad samples.
using stretch = std::vector<std::vector<sample>>;

//! Copies samples, with zeros for values that are not finite or would overflow in a sum.
inline void copy_finite(const sample* input, std::size_t length, sample* output)
{
    constexpr float largest = 1e30F;
    const auto* from = reinterpret_cast<const float*>(input);
    auto* to = reinterpret_cast<float*>(output);
    for (std::size_t n = 0; n < 2 * length; ++n)
        to[n] = std::abs(from[n]) < largest ? from[n] : 0;
}

} // namespace gr::bca::frontend
