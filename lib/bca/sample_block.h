// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/algebra.h"
#include "kernels/planar.h"

#include <vector>

namespace gr::bca {

//! The samples of one block, a row for each antenna or dimension, some of them left out.
struct sample_block {
    kernels::planar samples;
    std::vector<float> kept; //!< 1 or 0 for each sample, padded like the rows
    double count = 0;        //!< how many are kept
    int rails = 2;           //!< 1 for real samples

    int rows() const { return samples.rows(); }
    std::size_t length() const { return samples.length(); }

    //! Sizes the block, with every sample kept.
    void resize(int rows, std::size_t length);

    //! The caller zeroes the sample in each row.
    void leave_out(std::size_t index)
    {
        count -= kept[index];
        kept[index] = 0;
    }

    //! outputs = weights * samples, plus the offsets if there are any.
    void mix(const matrix_view& weights, const complex* offsets, kernels::planar& outputs) const;

    //! mean = the mean of signals * samples^H.
    void correlate(const kernels::planar& signals, matrix& mean) const;

    //! Becomes the given columns, which are real if `rail_count` is 1.
    void assign(const matrix& columns, int rail_count);

    //! Becomes at most `most` samples of `whole`, in runs spread evenly over it.
    void assign_excerpt(const sample_block& whole, std::size_t most);

    matrix to_matrix() const;
};

} // namespace gr::bca
