// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>

namespace gr::bca::kernels {

//! One complex signal with its real and imaginary rails apart. `padded` is a whole number of
//! vectors, and as many zeros as `planar::granule` follow it.
template <typename Float>
struct basic_signal {
    Float* re;
    Float* im;
    std::size_t padded;

    Float* rail(int index) const { return index == 0 ? re : im; }
};
using signal = basic_signal<const float>;
using mutable_signal = basic_signal<float>;

/*!
 * A block of complex signals, laid out for SIMD.
 *
 * Padding and samples that are left out are zero in every row, so kernels need no tail loop and
 * count a zero as no sample.
 */
class planar
{
public:
    //! Two AVX-512 vectors, the longest step of any kernel.
    static constexpr std::size_t granule = 32;

    static std::size_t padded(std::size_t length)
    {
        return (length + granule - 1) / granule * granule;
    }

    //! Allocates only to grow. The caller then writes every row up to padded().
    void resize(int rows, std::size_t length);

    int rows() const { return d_rows; }
    std::size_t length() const { return d_length; }
    std::size_t padded() const { return padded(d_length); }

    signal row(int index) const { return { rail(2 * index), rail(2 * index + 1), padded() }; }
    mutable_signal mutable_row(int index)
    {
        return { rail(2 * index), rail(2 * index + 1), padded() };
    }

private:
    float* rail(int index) const { return d_data.get() + index * d_stride; }

    hwy::AlignedFreeUniquePtr<float[]> d_data;
    std::size_t d_capacity = 0;
    std::size_t d_stride = 0;
    std::size_t d_length = 0;
    int d_rows = 0;
};

} // namespace gr::bca::kernels
