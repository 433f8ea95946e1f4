// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/contrast.h"
#include "support/seed.h"

#include <random>

namespace gr::bca::dca::testing {

inline constexpr contrast_function non_gaussianity{ contrast::NON_GAUSSIANITY };
inline constexpr contrast_function entropy{ contrast::ENTROPY };
constexpr contrast_function moment(double beta) { return { contrast::MOMENT, beta }; }

//! Whitened mixtures, and each source's true unit direction as a row.
struct scene {
    Eigen::MatrixXd whitened;
    Eigen::MatrixXd truth;

    //! The signal-to-interference ratio in dB of an output, against the source nearest to it.
    double sir_db(const Eigen::VectorXd& direction) const;
    //! That of the worst served source, on the best row for it.
    double worst_sir_db(const Eigen::MatrixXd& rows) const;
};

//! Sources, one a row. Each stream gives others, and so does each test::seed().
class generator
{
public:
    generator(unsigned stream, Eigen::Index samples)
        : d_engine(100000 * test::seed() + stream), d_samples(samples)
    {
    }

    Eigen::MatrixXd gaussian(Eigen::Index rows);
    Eigen::MatrixXd uniform(Eigen::Index rows);
    Eigen::MatrixXd binary(Eigen::Index rows);
    Eigen::MatrixXd exponential(Eigen::Index rows);
    Eigen::MatrixXd laplace(Eigen::Index rows);
    //! Uniform, Laplace, binary and exponential in turn.
    Eigen::MatrixXd assorted(Eigen::Index rows);
    //! The first rows of uniform amounts, each divided by the sum of all.
    Eigen::MatrixXd abundances(Eigen::Index rows, Eigen::Index materials);
    //! Gaussian noise through one pole.
    Eigen::MatrixXd coloured(Eigen::Index rows, double pole);

    scene mix(const Eigen::MatrixXd& sources);

private:
    template <typename Distribution>
    Eigen::MatrixXd draw(Eigen::Index rows, Distribution distribution);

    std::mt19937 d_engine;
    Eigen::Index d_samples;
};

Eigen::MatrixXd stack(const Eigen::MatrixXd& top, const Eigen::MatrixXd& bottom);

} // namespace gr::bca::dca::testing
