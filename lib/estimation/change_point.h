// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "estimation/waveform.h"

namespace gr::bca {

//! Where a covariance changes: the first sample of the new one lies from `earliest` to `latest`.
struct change_point {
    Index earliest;
    Index latest;
    bool rises = false; //!< the new one has the larger determinant
};

/*!
 * \brief The first clear change in the covariance of centred signals, or else their end.
 *
 * \param kept zero for each sample that is left out, which must be zero too
 * \param slowest the longest correlation length that the signals are known to have
 */
change_point first_change(const signal_set& signals,
                          const Eigen::Ref<const Eigen::ArrayXf>& kept,
                          double slowest);

} // namespace gr::bca
