// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bca/sample_block.h"
#include "kernels/matrix.h"

#include <vector>

namespace gr::bca {

using kernels::sample;

/*!
 * A stretch of input as the estimators see it: without bad samples, and with its moments.
 *
 * Samples are held less an origin near their mean, so that DC costs no precision. The interface
 * hides that: rows and moments (see moments.h) refer to the inputs as they came.
 */
class observation
{
public:
    observation(int inputs, int rails, bool remove_dc);

    //! Takes in samples begin to begin + length, which must stay in place until the next load.
    //! Leaves out those that are not finite, and runs of zeros.
    void load(const sample* const* inputs, std::size_t begin, std::size_t length);

    //! Takes them in as they are, for mix() alone: nothing is left out, and there are no moments.
    void glance(const sample* const* inputs, std::size_t begin, std::size_t length);

    //! Rounding then no longer depends on earlier samples.
    void forget_origin() { d_origin.setZero(); }

    //! Leaves out the given samples too.
    void leave_out(const std::vector<std::size_t>& indices);

    const sample_block& block() const { return d_block; }
    const matrix& moments() const { return d_moments; }
    //! What rounding_floor() has added to each antenna's variance.
    const Eigen::VectorXd& floors() const { return d_floors; }
    double count() const { return d_block.count; }
    std::size_t length() const { return d_block.length(); }
    int inputs() const { return d_block.rows(); }
    int rails() const { return d_block.rails; }

    void mix(const matrix& rows, kernels::planar& outputs);
    void mix(const matrix& rows, sample_block& outputs);

    //! mean = the mean of signals * [1; y]^H, given the sum of each signal.
    void correlate(const kernels::planar& signals, const Eigen::VectorXcd& sums, matrix& mean);

    //! Applies the rows to every sample, left out or not. Only load() may follow.
    void emit(const matrix& rows, sample* const* outputs);

private:
    void point_at(const sample* const* inputs, std::size_t begin, std::size_t length);
    void leave_out_zero_runs();
    void leave_out_overflows();
    void read_samples();
    void measure();
    bool move_origin();
    const complex* offsets(const matrix& rows);

    bool d_remove_dc;
    std::vector<const sample*> d_inputs;
    Eigen::VectorXcd d_origin;
    Eigen::VectorXcd d_mean; //!< less the origin
    Eigen::VectorXcd d_offsets;
    Eigen::VectorXd d_floors;
    sample_block d_block;
    matrix d_moments;
    matrix d_square;
    matrix d_shift;
};

} // namespace gr::bca
