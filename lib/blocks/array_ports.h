// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/bca/settings.h>
#include <gnuradio/gr_complex.h>
#include <gnuradio/io_signature.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace gr::bca {

//! One port for each antenna. Throws std::invalid_argument, naming the range.
template <typename Sample = gr_complex>
io_signature::sptr antenna_ports(int num_inputs)
{
    if (num_inputs < 1 || num_inputs > max_inputs)
        throw std::invalid_argument("num_inputs must be from 1 to " + std::to_string(max_inputs) +
                                    ", not " + std::to_string(num_inputs));
    return io_signature::make(num_inputs, num_inputs, sizeof(Sample));
}

//! The scheduler's untyped buffers as samples.
template <typename Sample, typename Void>
std::vector<Sample*> typed(const std::vector<Void*>& buffers)
{
    std::vector<Sample*> samples;
    samples.reserve(buffers.size());
    for (Void* buffer : buffers)
        samples.push_back(static_cast<Sample*>(buffer));
    return samples;
}

} // namespace gr::bca
