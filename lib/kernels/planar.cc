// SPDX-License-Identifier: GPL-3.0-or-later
#include "kernels/planar.h"

#include <algorithm>
#include <new>

namespace gr::bca::kernels {

void planar::resize(int rows, std::size_t length)
{
    if (rows == d_rows && length == d_length) {
        return;
    }
    d_rows = rows;
    d_length = length;
    // An odd number of cache lines apart, rows do not compete for the same cache sets.
    d_stride = padded() + granule + granule / 2;
    const std::size_t needed = 2 * d_stride * rows;
    if (needed > d_capacity) {
        d_data.reset();
        d_capacity = 0;
        d_data = hwy::AllocateAligned<float>(needed);
        if (!d_data) {
            throw std::bad_alloc();
        }
        d_capacity = needed;
    }
    for (int index = 0; index < 2 * rows; ++index) {
        std::fill(rail(index) + length, rail(index) + d_stride, 0.0F);
    }
}

} // namespace gr::bca::kernels
