// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "support/scoring.h"
#include "support/seed.h"

namespace gr::bca::test {

using sim::modulation;

inline constexpr int length = 20000;
inline constexpr double noiseless_db = 200;

inline sim::scene seeded(int antennas, const std::vector<modulation>& modulations, double snr_db)
{
    return sim::make_scene(antennas, modulations, snr_db, seed());
}

inline double power(const stream_view& stream) { return stream.cwiseAbs2().mean(); }

inline double correlation(const stream_view& a, const stream_view& b)
{
    return std::abs(a.dot(b)) / (a.norm() * b.norm());
}

//! The mean power of a stream at one frequency, from Hann-windowed segments.
inline double density(const stream_view& stream, double frequency)
{
    constexpr int size = 250;
    const Eigen::ArrayXf n = Eigen::ArrayXf::LinSpaced(size, 0, size - 1);
    const Eigen::RowVectorXcf probe = ((n * float(M_PI / size)).sin().square() *
                                       (n * std::complex<float>(0, 2 * M_PI * frequency)).exp())
                                          .matrix()
                                          .normalized();
    double sum = 0;
    for (int start = 0; start + size <= stream.size(); start += size)
        sum += std::norm(probe.dot(stream.segment(start, size)));
    return sum * size / double(stream.size());
}

} // namespace gr::bca::test
