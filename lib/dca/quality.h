// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/contrast.h"

namespace gr::bca::dca {

//! What can be said blindly about one output. Shares are of its whole power, from 0 to 1.
struct output_quality {
    /*!
     * The expected share of the other sources: the squared standard error of the direction, plus
     * its squared distance from the extremum, plus its violation of the linear conditional
     * expectation law. An even mixture of like sources obeys that law, and passes for a source.
     */
    double interference = 1;
    /*!
     * The largest share of Gaussian noise that the output's distribution leaves room for. Nothing
     * tells a smooth source from a sharper one in noise, so this is tight only for discrete
     * sources.
     */
    double noise_ceiling = 1;
    //! The same without the evidence of levels, which may be those of a sum of sources.
    double smooth_noise_ceiling = 1;
    //! Less Gaussian than a search could make noise look, white or coloured. Noise so slow that a
    //! block holds only a few of its turns may pass; its noise_ceiling then still leaves no SINR.
    bool non_gaussian = false;

    //! A ratio of powers that errs low: it counts both shares in full, and is 0 unless
    //! non_gaussian.
    double sinr(bool trust_levels = true) const;
};

//! Whether an output found among that many dimensions is less Gaussian than noise would look in
//! that many independent samples.
bool is_non_gaussian(const Eigen::VectorXd& output, double samples, Eigen::Index dimensions);

//! Judges the output direction' * whitened, whether or not the direction was fitted to this block.
output_quality assess(const Eigen::MatrixXd& whitened,
                      const contrast_function& contrast,
                      const Eigen::VectorXd& direction);

} // namespace gr::bca::dca
