// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/observation.h"
#include "tracking/ensemble.h"

#include <gnuradio/bca/settings.h>

namespace gr::bca {

/*!
 * The step that one block asks of each row: the alpha-range subgradient plus the residual of the
 * source's model, each weighted by what it knows, over their curvature.
 *
 * Both are functions f of the output alone, so one correlation with the inputs serves them. With
 * f's linear part taken out, that correlation vanishes at the MMSE row. Taking it out is the
 * objective's volume term for one row; fusion.h has the part that couples the rows.
 */
class newton_step
{
public:
    //! Also renews each track's reading, and the objective's value.
    void measure(ensemble& state,
                 observation& block,
                 const kernels::planar& outputs,
                 const separator_settings& settings);

    //! A row for each track, in whitened coordinates, where squared length is output power.
    const matrix& whitened() const { return d_whitened; }
    //! The variance that chance gives each entry of a row of whitened().
    double variance(int track) const { return d_variances(track); }
    //! The largest correlation between two outputs, squared.
    double closest_pair() const { return d_closest_pair; }

private:
    influence pull_output(int index,
                          track& source,
                          kernels::signal z,
                          block_shape block,
                          double distortion,
                          const separator_settings& settings);
    double evaluate_objective(const matrix& rows, objective kind);

    kernels::planar d_pulls;
    Eigen::VectorXcd d_pull_sums;
    Eigen::VectorXcd d_offset_pulls;
    std::vector<influence> d_influences;
    Eigen::ArrayXXd d_ranges; //!< a column of rails for each output
    Eigen::ArrayXd d_range_weights;
    matrix d_gradient;
    matrix d_heard; //!< the mean of each output times the inputs
    matrix d_output_moments;
    matrix d_whitened;
    Eigen::VectorXd d_variances;
    double d_closest_pair = 0;
};

} // namespace gr::bca
