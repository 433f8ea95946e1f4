// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// The iteration of Inan, Erdogan and Cruces, for real and complex samples.
//
// A complex W stands for psi(W) = [Re W, -Im W; Im W, Re W], acting on real parts stacked over
// imaginary ones. Working on W itself keeps every iterate in that structure.

#include "bca/sample_block.h"

#include <gnuradio/bca/settings.h>

#include <functional>

namespace gr::bca {

//! One of the paper's objectives on a block of centred, whitened samples, which must outlive it.
class bca_objective
{
public:
    //! With alpha = 0, each rail's alpha is chosen from the data at each choose_alphas().
    bca_objective(const sample_block& whitened, objective kind, double alpha);

    void choose_alphas(const matrix& weights);

    //! The objective's value. Also sets subgradient() and midpoints().
    double evaluate(const matrix& weights);

    //! With respect to psi(W), projected back onto its structure (eqs. 31-33).
    const matrix& subgradient() const { return d_subgradient; }
    //! The centre of each output's box.
    const Eigen::VectorXcd& midpoints() const { return d_midpoints; }
    //! Each output's range, summed over its rails.
    const Eigen::VectorXd& widths() const { return d_widths; }
    //! Each rail's alpha, output by output.
    const Eigen::ArrayXd& alphas() const { return d_alphas; }
    int rails() const { return d_block.rails; }

private:
    const sample_block& d_block;
    objective d_kind;
    double d_given_alpha;
    Eigen::ArrayXd d_alphas;
    kernels::planar d_outputs;
    kernels::planar d_scores;
    matrix d_subgradient;
    Eigen::VectorXcd d_midpoints;
    Eigen::VectorXd d_widths;
};

//! The rows scaled to equal ranges, where every J2 is highest, and to unit mean square.
matrix balance(bca_objective& objective, const matrix& weights);

struct step_rule {
    int iterations;
    std::function<double(int iteration)> step;
};

//! Steps that shrink by a constant factor. The paper's 0.5 / (t + 1) stalls on larger problems.
step_rule geometric_steps(double first, double last, int iterations);

using iterate_observer = std::function<void(const matrix& weights, double value)>;

//! Climbs the objective from `weights`, which keep their mean square. Where the subgradient
//! vanishes, as on the paper's saddles, it steps in a random direction. Ends with an evaluation.
matrix ascend(bca_objective& objective,
              matrix weights,
              const step_rule& rule,
              const iterate_observer& observe = {});

} // namespace gr::bca
