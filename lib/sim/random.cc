// SPDX-License-Identifier: GPL-3.0-or-later
#include "sim/random.h"

#include <boost/random/normal_distribution.hpp>

namespace gr::bca::sim {

random_stream::random_stream(std::uint64_t seed, purpose use, std::uint64_t index) : d_state(seed)
{
    d_state = (*this)() + static_cast<std::uint64_t>(use);
    d_state = (*this)() + index;
    d_state = (*this)();
}

double random_stream::normal() { return boost::random::normal_distribution<double>()(*this); }

std::complex<double> random_stream::complex_normal()
{
    return std::complex<double>{ normal(), normal() } * M_SQRT1_2;
}

void random_stream::add_noise(sample* samples, std::size_t length, double power)
{
    const double deviation = std::sqrt(power);
    for (std::size_t n = 0; n < length; ++n)
        samples[n] += sample(deviation * complex_normal());
}

} // namespace gr::bca::sim
