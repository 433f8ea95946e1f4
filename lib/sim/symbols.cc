// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/symbols.h"

#include <algorithm>

namespace gr::bca::sim {
namespace {

//! The distribution function of Student's t with 4 degrees of freedom, as in Inan et al.
double student_t4_cdf(double t)
{
    const double x = t / std::sqrt(4 + t * t);
    return 0.5 + x * (3 - x * x) / 4;
}

int level(double position, int levels)
{
    return std::min(static_cast<int>(position * levels), levels - 1);
}

//! The modulation from whose constellation this one's symbols are drawn.
modulation alphabet_of(modulation kind)
{
    if (kind == modulation::GMSK || kind == modulation::FSK)
        return modulation::BPSK;
    return kind == modulation::OQPSK || kind == modulation::OFDM ? modulation::QPSK : kind;
}

} // namespace

symbol_source::symbol_source(const scene& description, int index)
    : d_kind(alphabet_of(description.transmitters[index].modulation)),
      d_points(constellation(d_kind)), d_correlation(description.correlation), d_index(index),
      d_num_transmitters(static_cast<int>(description.transmitters.size())),
      d_own(description.seed, purpose::SYMBOLS, index), d_shared(description.seed, purpose::COPULA),
      d_speech(random_stream(description.seed, purpose::SPEECH, index))
{
    if (d_kind == modulation::QPSK || d_kind == modulation::QAM16 || d_kind == modulation::QAM64 ||
        d_kind == modulation::QAM256)
        d_rows = static_cast<int>(std::lround(std::sqrt(d_points.size())));
}

sample symbol_source::next()
{
    if (d_kind == modulation::AM || d_kind == modulation::SSB)
        return d_speech.next();
    if (d_kind == modulation::PI4QPSK) {
        d_odd = !d_odd;
        return d_points[2 * level(draw().real(), 4) + (d_odd ? 1 : 0)];
    }
    if (!d_points.empty()) {
        const std::complex<double> place = draw();
        const int columns = static_cast<int>(d_points.size()) / d_rows;
        return d_points[level(place.real(), columns) * d_rows + level(place.imag(), d_rows)];
    }
    if (d_kind == modulation::UNIFORM) {
        const double side = std::sqrt(6.0); // of a square of unit power
        return sample(side * (draw() - std::complex<double>(0.5, 0.5)));
    }
    return d_kind == modulation::TONE ? sample(1) : sample(d_own.complex_normal());
}

std::complex<double> symbol_source::draw()
{
    if (d_correlation == 0)
        return { d_own.uniform(), d_own.uniform() };
    return { draw_from_copula(), draw_from_copula() };
}

double symbol_source::draw_from_copula()
{
    // A first-order chain across the transmitters has the Toeplitz correlation matrix.
    const double innovation = std::sqrt(1 - d_correlation * d_correlation);
    double chain = d_shared.normal();
    double own = chain;
    for (int k = 1; k < d_num_transmitters; ++k) {
        chain = d_correlation * chain + innovation * d_shared.normal();
        if (k == d_index)
            own = chain;
    }
    const double chi_squared_over_4 = (d_shared.exponential() + d_shared.exponential()) / 2;
    return student_t4_cdf(own / std::sqrt(chi_squared_over_4));
}

} // namespace gr::bca::sim
