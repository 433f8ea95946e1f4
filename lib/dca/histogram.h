// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <Eigen/Core>

namespace gr::bca::dca {

/*!
 * \brief Samples of unit variance, each spread over four bins by a cubic B-spline.
 *
 * The masses are twice differentiable in the samples, so anything computed from them has exact
 * derivatives and no steps for a Newton search to trip over.
 */
class histogram
{
public:
    histogram(const Eigen::VectorXd& samples, double spacing);

    //! Each bin's share of the samples.
    const Eigen::RowVectorXd& masses() const { return d_masses; }
    double spacing() const { return d_spacing; }
    double centre(Eigen::Index bin) const
    {
        return (d_first + static_cast<double>(bin)) * d_spacing;
    }
    Eigen::Index num_samples() const { return d_positions.size(); }
    //! The variance that the spline adds to every sample.
    double blur() const { return d_spacing * d_spacing / 3; }

    //! The derivative of the masses (columns) by w (rows), where the samples are w' * data.
    Eigen::MatrixXd jacobian(const Eigen::MatrixXd& data) const;

    //! The spline with one coefficient a bin, or its derivative of order 1 or 2, at each sample.
    template <int Order>
    Eigen::VectorXd spline(const Eigen::RowVectorXd& coefficients) const;

    //! Convolves each row, which has one column a bin, with a Gaussian density.
    Eigen::MatrixXd smooth(const Eigen::MatrixXd& rows, double variance) const;

private:
    double d_spacing;
    double d_first;             //!< the centre of bin 0, in spacings
    Eigen::ArrayXd d_positions; //!< whole part: a sample's first bin; the rest: its phase
    Eigen::RowVectorXd d_masses;
};

} // namespace gr::bca::dca
