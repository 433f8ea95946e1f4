// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Kernels between samples and symbols. A sample that is exactly zero counts as no sample.

#include <complex>
#include <cstddef>

namespace gr::bca::kernels {

using sample = std::complex<float>;

//! A pulse at `phases` + 1 delays from 0 to 1 sample, a row for each. Every tap stands twice in it.
struct polyphase_pulse {
    static constexpr int granule = 8; //!< divides `taps`
    static constexpr int gap = 16;    //!< taps that are zero, before each row and after the last

    const float* table;
    int phases;
    int taps;

    std::ptrdiff_t row_start(std::ptrdiff_t phase) const
    {
        return 2 * (gap + phase * (taps + gap));
    }
};

//! Pulse n starts at sample first + n * period.
struct symbol_times {
    double first;
    double period;
    std::ptrdiff_t count;
};

//! Correlates the samples with each pulse.
void matched_filter(const sample* z, polyphase_pulse pulse, symbol_times times, sample* symbols);

//! The first `length` samples of the sum of the symbols' pulses.
void modulate(const sample* symbols,
              polyphase_pulse pulse,
              symbol_times times,
              sample* z,
              std::ptrdiff_t length);

//! Equally likely points. If `separable`, each rail takes the levels of these by itself.
struct point_set {
    const sample* points;
    int count;
    bool separable;
};

//! With m the expected point given the sample u:
struct decision_sums {
    double count = 0;
    double error = 0;       //!< |u - m|^2
    double power = 0;       //!< |m|^2
    double uncertainty = 0; //!< the variance of the point given u
    double log_density = 0; //!< the log of the sum over the points of exp(-|u - p|^2 / variance)
    std::complex<double> along; //!< u conj(m)
};

//! Soft decisions in Gaussian noise of the given variance. Adds to `sums`.
void decide(const sample* u,
            std::ptrdiff_t length,
            point_set points,
            float variance,
            sample* expected,
            decision_sums& sums);

struct modulus_sums {
    double count;
    double fourth;     //!< |z|^4
    double derivative; //!< of the limiter's output by z
};

//! limited = z / sqrt(|z|^2 + softness).
modulus_sums limit(const sample* z, std::ptrdiff_t length, float softness, sample* limited);

} // namespace gr::bca::kernels
