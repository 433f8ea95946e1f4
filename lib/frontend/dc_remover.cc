// SPDX-License-Identifier: GPL-3.0-or-later
#include "frontend/dc_remover.h"

#include <algorithm>

namespace gr::bca::frontend {
namespace {

//! Leaves the signal some 50 dB down in the estimate, and follows a step in 64 pieces.
constexpr std::size_t pieces_remembered = 128;

float median_with(std::deque<float>& means, double newest)
{
    means.push_back(static_cast<float>(newest));
    if (means.size() > pieces_remembered)
        means.pop_front();
    std::vector<float> sorted(means.begin(), means.end());
    std::sort(sorted.begin(), sorted.end());
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

} // namespace

void dc_remover::remove(sample* piece, const sample* tone, std::size_t length)
{
    std::complex<double> mean = 0;
    for (std::size_t n = 0; n < length; ++n)
        mean += std::complex<double>(piece[n] * std::conj(tone[n]));
    mean /= static_cast<double>(length);
    const sample dc(median_with(d_real_means, mean.real()), median_with(d_imag_means, mean.imag()));
    for (std::size_t n = 0; n < length; ++n)
        piece[n] -= dc * tone[n];
}

} // namespace gr::bca::frontend
