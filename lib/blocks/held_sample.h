// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/types.h>

#include <algorithm>
#include <vector>

namespace gr::bca {

//! Keeps the newest sample of every output from the scheduler, so that it can still be tagged.
template <typename Sample>
class held_sample
{
public:
    //! Samples held of each output: 0 or 1.
    int count() const { return d_held.empty() ? 0 : 1; }

    //! Takes the last of `length` new samples, puts the held one first, and returns how many go
    //! out.
    int exchange(const gr_vector_void_star& outputs, int length)
    {
        const int released = count();
        d_held.resize(outputs.size());
        for (std::size_t k = 0; k < outputs.size(); ++k) {
            auto* samples = static_cast<Sample*>(outputs[k]);
            std::swap(d_held[k], samples[length - 1]);
            if (released > 0)
                std::rotate(samples, samples + length - 1, samples + length);
        }
        return released + length - 1;
    }

    //! Writes what is held, and returns how many samples that is.
    int release(const gr_vector_void_star& outputs)
    {
        const int released = count();
        for (std::size_t k = 0; k < d_held.size(); ++k)
            *static_cast<Sample*>(outputs[k]) = d_held[k];
        d_held.clear();
        return released;
    }

private:
    std::vector<Sample> d_held;
};

} // namespace gr::bca
