// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "dca/newton.h"

#include <functional>
#include <map>
#include <vector>

namespace gr::bca::dca {

/*!
 * \brief The extrema found in one block, and the choice of sources among them.
 *
 * Every contrast also has extrema at mixtures, and a source may sit at a maximum or a minimum. So
 * all are ranked on one scale, whatever contrast found them: non-Gaussianity, discounted by any
 * violation of the linear conditional expectation law.
 */
class shortlist
{
public:
    //! The data must outlive the list.
    explicit shortlist(const Eigen::MatrixXd& whitened) : d_whitened(whitened) {}

    //! Whether an output is less Gaussian than a search through noise tends to make it.
    bool stands_out(const Eigen::VectorXd& direction) const;
    //! Takes note of a search's result if it is an extremum that stands out.
    void offer(const component& found);

    //! The best extrema that are not mixtures of better ones, best first.
    std::vector<component> components() const;
    //! Their directions, in columns.
    Eigen::MatrixXd directions() const;

private:
    double non_gaussianity(const Eigen::VectorXd& direction) const;
    double score(const Eigen::VectorXd& direction) const;

    const Eigen::MatrixXd& d_whitened;
    std::multimap<double, component, std::greater<>> d_by_score;
};

} // namespace gr::bca::dca
